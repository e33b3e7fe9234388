#include "coco/ir/graph/float16.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace coco::internal {
namespace {

constexpr int kSignBit = 0x8000;

constexpr int infinity_bits(int fraction_bits) { return 0x7FFF >> fraction_bits << fraction_bits; }
constexpr int smallest_normal_exponent(int fraction_bits) {
  return 2 - (1 << (14 - fraction_bits));
}

}  // namespace

uint16_t narrow_to_16_bits(double value, int fraction_bits) {
  const int sign = std::signbit(value) ? kSignBit : 0;
  const int infinity = infinity_bits(fraction_bits);
  if (std::isnan(value)) return sign | infinity | 1 << (fraction_bits - 1);
  if (std::isinf(value)) return sign | infinity;

  // Counted in units of the last place, a value that rounds up carries into the exponent.
  const int lowest = smallest_normal_exponent(fraction_bits);
  const int exponent = std::max(std::ilogb(value), lowest);
  const double units = std::nearbyint(std::ldexp(std::abs(value), fraction_bits - exponent));
  const int magnitude = ((exponent - lowest) << fraction_bits) + static_cast<int>(units);
  return sign | std::min(magnitude, infinity);
}

float widen_from_16_bits(uint16_t bits, int fraction_bits) {
  const int magnitude = bits & ~kSignBit;
  float value = std::numeric_limits<float>::quiet_NaN();
  if (magnitude < infinity_bits(fraction_bits)) {
    const int steps = std::max((magnitude >> fraction_bits) - 1, 0);
    value = std::ldexp(static_cast<float>(magnitude - (steps << fraction_bits)),
                       smallest_normal_exponent(fraction_bits) + steps - fraction_bits);
  } else if (magnitude == infinity_bits(fraction_bits)) {
    value = std::numeric_limits<float>::infinity();
  }
  return (bits & kSignBit) != 0 ? -value : value;
}

}  // namespace coco::internal
