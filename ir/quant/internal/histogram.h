// How the numbers of a value are spread, in constant memory.
#ifndef COCO_IR_QUANT_INTERNAL_HISTOGRAM_H_
#define COCO_IR_QUANT_INTERNAL_HISTOGRAM_H_

#include <array>
#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "coco/ir/quant/calibration.h"

namespace coco::quant {

// Its bins follow the bits of a float, eight to an octave, so no range need be known beforehand.
// It keeps the 16 octaves below its largest magnitude, and counts whatever is smaller as 0. The
// result does not depend on the order in which spans are added.
class Histogram {
 public:
  // The magnitudes from `near` to `far`.
  struct Bin {
    float near;
    float far;
    double count;
  };

  void add(absl::Span<const float> numbers);
  // The numbers of `other` times a positive factor. Each counts as `weight` of them.
  void add(const Histogram& other, float factor, double weight);

  // It includes 0. A NaN counts as an infinity.
  ValueRange range() const { return range_; }
  double count() const { return count_; }
  // Those on one side of 0 that are not empty, outwards.
  std::vector<Bin> bins(bool is_negative) const;

 private:
  static constexpr int32_t kBins = 128;

  void widen(ValueRange range);

  ValueRange range_;
  double count_ = 0;
  int32_t first_ = 1;  // The key of the lowest bin.
  // For each sign. The first holds all that is below the lowest bin.
  std::array<std::array<double, kBins + 1>, 2> counts_{};
};

}  // namespace coco::quant

#endif  // COCO_IR_QUANT_INTERNAL_HISTOGRAM_H_
