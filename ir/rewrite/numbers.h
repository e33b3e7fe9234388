// Tensors as doubles, for rules that compute new constants.
#ifndef COCO_IR_REWRITE_NUMBERS_H_
#define COCO_IR_REWRITE_NUMBERS_H_

#include <vector>

#include "coco/ir/graph/tensor.h"

namespace coco {

// The elements of a tensor of numbers or bools. Empty for any other.
std::vector<double> to_doubles(const Tensor& tensor);

// A tensor of floats, with each value rounded once. Null if a finite value is too large for
// `dtype`, or a value is not finite: a rule that meets those should decline.
Tensor from_doubles(DType dtype, Sizes shape, absl::Span<const double> values);

namespace internal {

// Of one of kFloatTypes. It is that of f64 for any other type.
int fraction_bits(DType dtype);

}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_REWRITE_NUMBERS_H_
