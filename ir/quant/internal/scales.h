// From ranges and floats to scales and integers.
#ifndef COCO_IR_QUANT_INTERNAL_SCALES_H_
#define COCO_IR_QUANT_INTERNAL_SCALES_H_

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "coco/ir/lower/quantization_scheme.h"
#include "coco/ir/quant/calibration.h"

namespace coco::quant {

// The least that holds the range and 0. The range is finite.
QuantizationParams quantization_for(ValueRange range, const QuantizationScheme& scheme);
// What the integers of that type can stand for.
ValueRange range_of(const QuantizationParams& quantization, DType dtype);
// Of those numbers, and 0. A NaN counts as an infinity.
ValueRange range_of(absl::Span<const float> numbers);

// Calls visit(channel, first, count) for each run of elements that share an index on `axis`.
template <class Visit>
void for_each_channel_run(Sizes shape, size_t axis, Visit visit) {
  int64_t outer = 1;
  int64_t inner = 1;
  for (size_t i = 0; i < shape.size(); ++i) (i < axis ? outer : inner) *= i == axis ? 1 : shape[i];
  for (int64_t block = 0, first = 0; block < outer; ++block) {
    for (int64_t channel = 0; channel < shape[axis]; ++channel, first += inner)
      visit(channel, first, inner);
  }
}

// One for each index on `axis`, or one in all. `least` has as many, and keeps a bias from
// overflowing.
std::vector<float> weight_scales(const Tensor& weight, size_t axis, absl::Span<const float> least,
                                 const QuantizationScheme& scheme);

// `scales` are as above. `dtype` is i8, i16 or i32.
Tensor to_integers(const Tensor& floats, size_t axis, absl::Span<const float> scales,
                   int64_t zero_point, DType dtype);

}  // namespace coco::quant

#endif  // COCO_IR_QUANT_INTERNAL_SCALES_H_
