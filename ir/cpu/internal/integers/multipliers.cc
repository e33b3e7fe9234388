#include "coco/ir/cpu/multipliers.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "coco/ir/cpu/internal/integers/fixed_point.h"

namespace coco {

FixedPointMultiplier FixedPointMultiplier::of(double real) {
  int exponent = 0;
  int64_t mantissa =
      std::llround(std::ldexp(std::frexp(std::fmin(std::abs(real), 0x1p62), &exponent), 31));
  if (mantissa > std::numeric_limits<int32_t>::max()) {
    mantissa /= 2;
    ++exponent;
  }
  if (exponent < -31) return {};
  return {static_cast<int32_t>(real < 0 ? -mantissa : mantissa), exponent};
}

int64_t FixedPointMultiplier::round_twice(int64_t x) const {
  const int32_t product =
      internal::fixed::times(internal::fixed::shift_left(x, std::max(exponent, 0)), mantissa);
  return internal::fixed::shift_rounding(product, std::clamp(-exponent, 0, 62));
}

int64_t FixedPointMultiplier::round_once(int64_t x) const {
  const int bits = std::clamp(31 - exponent, 1, 62);
  return (int64_t{internal::fixed::saturated(x)} * mantissa + (int64_t{1} << (bits - 1))) >> bits;
}

std::vector<FixedPointMultiplier> product_multipliers(const IntegerScaling& scaling) {
  const absl::Span<const float> scales = scaling.channel_scales
                                             ? scaling.channel_scales.values<float>()
                                             : absl::MakeSpan(&scaling.other.scale, 1);
  std::vector<FixedPointMultiplier> multipliers;
  multipliers.reserve(scales.size());
  for (const float scale : scales)
    multipliers.push_back(
        FixedPointMultiplier::of(double{scaling.input.scale} * scale / scaling.output.scale));
  return multipliers;
}

// Both sides are shifted up as far as 32 bits allow, and brought to twice the larger scale.
SumMultipliers SumMultipliers::of(const IntegerForm& form, DType operands) {
  const IntegerScaling& scaling = form.scaling;
  const bool squares = form.float_op.get<SquaredDifference>() != nullptr;
  const bool is_short = operands == DType::kI16;
  const int headroom = 1 << (squares ? (is_short ? 0 : 7) : (is_short ? 15 : 20));
  const double common = 2.0 * std::max(scaling.input.scale, scaling.other.scale);
  const double unit = common / headroom;
  return {headroom, FixedPointMultiplier::of(scaling.input.scale / common),
          FixedPointMultiplier::of(scaling.other.scale / common),
          FixedPointMultiplier::of((squares ? unit * unit : unit) / scaling.output.scale)};
}

// It divides the multiplier by the count, and not the sum.
FixedPointMultiplier ratio_multiplier(const IntegerScaling& scaling, int64_t count) {
  const FixedPointMultiplier factor =
      FixedPointMultiplier::of(double{scaling.input.scale} / scaling.output.scale);
  if (count <= 1) return factor;
  const int bits = std::min({63 - __builtin_clzll(count), 32, 31 + factor.exponent});
  return {static_cast<int32_t>((int64_t{factor.mantissa} << bits) / count), factor.exponent - bits};
}

std::array<int32_t, 256> softmax_exponentials(const IntegerScaling& scaling) {
  constexpr int kBits = 5;
  const FixedPointMultiplier to_fixed = FixedPointMultiplier::of(
      std::fmin(std::ldexp(double{scaling.input.scale}, 31 - kBits), 0x1p31 - 1));
  const int64_t reach = std::min<int64_t>(internal::fixed::reach_of(to_fixed, kBits), 255);
  std::array<int32_t, 256> exponentials{};
  for (int64_t steps = 0; steps <= reach; ++steps) {
    exponentials[steps] =
        internal::fixed::exp_of_negative(static_cast<int32_t>(to_fixed.round_twice(-steps)), kBits);
  }
  return exponentials;
}

}  // namespace coco
