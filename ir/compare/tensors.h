// How far one tensor is from another.
#ifndef COCO_IR_COMPARE_TENSORS_H_
#define COCO_IR_COMPARE_TENSORS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "coco/ir/compare/tolerance.h"
#include "coco/ir/graph/tensor.h"

namespace coco {

// How a tensor stands for another that is laid out or quantised differently. The other is
//   Transpose((this - zero_point) * scale, permutation)
struct TensorEncoding {
  std::vector<int64_t> permutation{};  // Empty for none.
  double scale = 1;
  int64_t zero_point = 0;
};

struct TensorDifference {
  // largest_error / magnitude, which is what a tolerance bounds. It is 0 if there is no error.
  double relative_error() const;
  // The signal-to-noise ratio in decibels, which is infinite if there is no error.
  double snr() const;
  // "element 7 is 2.5, expected 2", or "" if none differs.
  std::string to_string() const;

  // Infinite if a NaN or an infinity is on one side only.
  double largest_error = 0;
  // The largest finite one among the expected elements.
  double magnitude = 0;
  // The sums of the squares of the finite expected elements, and of the errors.
  double signal = 0;
  double noise = 0;
  // How many elements are not the same. 0.0 differs from -0.0, and all NaNs are alike.
  int64_t num_different = 0;
  // The worst of those: its place in the expected tensor, in row-major order, and both values.
  int64_t worst_index = 0;
  double expected = 0;
  double actual = 0;
};

// The element types may differ. Fails if the shapes do, or if the elements are not numbers and
// their bytes differ. It takes one pass, and copies nothing.
absl::StatusOr<TensorDifference> compare_tensors(const Tensor& expected, const Tensor& actual,
                                                 const TensorEncoding& encoding = {});

}  // namespace coco

#endif  // COCO_IR_COMPARE_TENSORS_H_
