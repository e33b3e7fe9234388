// Activations and Softmax in fixed point. Those of 16 bits interpolate in tables.
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <vector>

#include "coco/ir/cpu/internal/integers/integer_kernels.h"
#include "coco/ir/cpu/internal/integers/rescaling.h"
#include "coco/ir/cpu/internal/loops/strides.h"
#include "coco/ir/cpu/internal/loops/workspace.h"

namespace coco::internal {
namespace {

using fixed::shift_rounding;

// From the steps of an input above its zero point to those of the result.
using Curve = std::function<int64_t(int64_t)>;

int64_t in_16_bits(int64_t x) { return std::clamp<int64_t>(x, -32768, 32767); }

Curve byte_sigmoid(float scale, bool is_tanh) {
  constexpr int kBits = 4;
  const FixedPointMultiplier to_fixed =
      FixedPointMultiplier::of(std::ldexp(double{scale}, 31 - kBits));
  return [=](int64_t x) -> int64_t {
    if (std::abs(x) >= fixed::reach_of(to_fixed, kBits))
      return x > 0 ? 256 : x < 0 || is_tanh ? -256 : 0;
    const auto below = static_cast<int32_t>(-std::abs(to_fixed.round_twice(x)));
    if (below == 0) return is_tanh ? 0 : 128;
    // One more integer bit doubles the number.
    const int32_t exp = fixed::exp_of_negative(below, is_tanh ? kBits + 1 : kBits);
    if (is_tanh) return (x < 0 ? -1 : 1) * shift_rounding(fixed::one_minus_over_one_plus(exp), 24);
    const int64_t upper = fixed::one_over_one_plus(exp);
    return shift_rounding(x < 0 ? 0x7fffffff - upper : upper, 23);
  };
}

// 2^16 * sigmoid(i / 24), raised by half of what a straight line to the next one misses.
const std::array<int64_t, 256>& sigmoid_table() {
  static const std::array<int64_t, 256> table = [] {
    const auto at = [](double i) { return 65536 / (1 + std::exp(-i / 24)); };
    std::array<int64_t, 256> made{};
    for (int i = 0; i < 255; ++i)
      made[i] = std::lround(at(i) + (at(i + 0.5) - (at(i) + at(i + 1)) / 2) / 2);
    made.back() = 65535;
    return made;
  }();
  return table;
}

// tanh(x) is 2 * sigmoid(2 * x) - 1, so it goes through the table twice as fast.
Curve short_sigmoid(float scale, bool is_tanh) {
  // The input comes to a scale of 1 / (3 * 2^12). A scale near that power of two counts as it.
  const float log = std::log2(scale);
  const bool is_power = std::abs(log - std::round(log)) < 1e-3F &&
                        (std::round(log) == -12 || (is_tanh && std::round(log) == -11));
  double factor = std::fmin(3 * 4096 * (is_power ? std::exp2(std::round(log)) : scale), 0x1p31);
  int shift = 0;
  for (; factor <= 32767.0 / 2 && shift <= 30; ++shift) factor *= 2;
  const int bits = is_tanh ? 8 : 9;
  return [=](int64_t steps) {
    const int64_t x = (steps * static_cast<int64_t>(factor) + (int64_t{1} << shift >> 1)) >> shift;
    const int64_t entry = std::abs(x) >> bits;
    const std::array<int64_t, 256>& table = sigmoid_table();
    const int64_t upper = entry >= 255
                              ? (is_tanh ? 0xffff << 8 : 0x7fff << 10)
                              : (table[entry] << bits) +
                                    (std::abs(x) % (1 << bits)) * (table[entry + 1] - table[entry]);
    if (is_tanh) return (x >= 0 ? upper - (1 << 23) + 128 : (1 << 23) - upper + 127) >> 8;
    return (x >= 0 ? upper + 512 : (1 << 25) - upper + 511) >> 10;
  };
}

// x * (x + 3) / 6 in 16 bits, where the second factor saturates at 0 and 1.
Curve byte_hard_swish(const IntegerScaling& scaling) {
  const float fine = scaling.input.scale / 128;
  const FixedPointMultiplier to_output = FixedPointMultiplier::of(fine / scaling.output.scale);
  const FixedPointMultiplier to_gate = FixedPointMultiplier::of(fine / (3.0F / 32768));
  const auto times = [](int64_t x, const FixedPointMultiplier& factor) {
    return in_16_bits((x * fixed::high_half(factor) + (1 << 14)) >> 15);
  };
  const auto scaled = [](int64_t x, int exponent) {
    return exponent < 0 ? shift_rounding(x, -exponent)
                        : in_16_bits(x * (1 << std::min(exponent, 16)));
  };
  return [=](int64_t steps) {
    const int64_t x = steps * 128;
    const int early = std::max(to_gate.exponent - 1, 0);
    const int64_t gate = scaled(times(scaled(x, early), to_gate), to_gate.exponent - early);
    return scaled(((gate + 32768) >> 1) * times(x, to_output) / 32768, to_output.exponent);
  };
}

Curve byte_rsqrt(const IntegerScaling& scaling) {
  constexpr int kFraction = 20;
  FixedPointMultiplier to_output =
      FixedPointMultiplier::of(1.0 / (std::sqrt(scaling.input.scale) * scaling.output.scale));
  to_output.exponent -= kFraction;
  return [=](int64_t x) -> int64_t {
    if (x <= 0) return 256;
    FixedPointMultiplier root = fixed::inverse_root(static_cast<int32_t>(x));
    root.exponent += kFraction;
    return to_output.round_twice(root.round_twice(1));
  };
}

Curve curve_of(const IntegerForm& form, DType dtype) {
  const AnyAttributes& op = form.float_op;
  const IntegerScaling& scaling = form.scaling;
  const float from = scaling.input.scale;
  const float to = scaling.output.scale;
  if (op.get<HardSwish>()) return byte_hard_swish(scaling);
  if (op.get<Rsqrt>()) return byte_rsqrt(scaling);
  if (op.get<Sigmoid>() || op.get<Tanh>())
    return (dtype == DType::kI16 ? short_sigmoid : byte_sigmoid)(from, op.get<Tanh>() != nullptr);
  const auto* leaky = op.get<LeakyReLU>();
  const float slope = leaky ? leaky->alpha : op.get<Identity>() ? 1.0F : 0.0F;
  return [above = FixedPointMultiplier::of(double{from} / to),
          below = FixedPointMultiplier::of(double{from} * slope / to), rounding = scaling.rounding](
             int64_t x) { return rescale(x, x >= 0 ? above : below, rounding); };
}

// A function from 16 bits to 16 bits, in 512 straight pieces. Its values are in Q0.
class ShortTable {
 public:
  ShortTable(float (*function)(float), float first, float last) {
    const float step = (last - first) / 512;
    const auto at = [&](float x) { return function(x) * 32768; };
    for (int i = 0; i <= 512; ++i) {
      const float x = first + static_cast<float>(i) * step;
      const float sample = std::round(at(x));
      const float line = std::round((at(first + static_cast<float>(i + 1) * step) + sample) / 2);
      const float miss = i < 512 ? line - std::round(at(x + step / 2)) : 0;
      entries_[i] = in_16_bits(std::lround(sample - std::round(miss / 2)));
    }
  }
  int64_t operator()(int64_t x) const {
    x = in_16_bits(x) + 32768;
    const int64_t base = entries_[x >> 7];
    return base + (((entries_[(x >> 7) + 1] - base) * (x & 127) + 64) >> 7);
  }

 private:
  std::array<int64_t, 513> entries_{};
};

// Each turns a row of differences from its maximum into steps.
void short_softmax(float scale, std::vector<int64_t>& row) {
  static const ShortTable exp([](float x) { return std::exp(x); }, -10, 0);
  static const ShortTable reciprocal([](float x) { return 1 / (1 + x); }, 0, 1);
  const FixedPointMultiplier to_table = FixedPointMultiplier::of(scale / (10.0 / 65535));
  int64_t sum = 0;
  for (int64_t& x : row) sum += x = exp(to_table.round_twice(x) + 32767);
  const int bits = 63 - __builtin_clzll(sum);
  const int64_t factor = reciprocal(shift_rounding(sum << 16, bits) - (3 << 15));
  for (int64_t& x : row) x = shift_rounding(x * factor, bits);
}

void byte_softmax(const std::array<int32_t, 256>& exponentials, int result_bits,
                  std::vector<int64_t>& row) {
  constexpr int kSumBits = 12;
  int64_t sum = 0;
  for (int64_t& x : row) {
    x = exponentials[-x];
    sum += shift_rounding(x, kSumBits);
  }
  // The sum is 2^bits * (1 + fraction).
  const int bits = 63 - __builtin_clzll(sum);
  const int64_t fraction = (bits <= 31 ? sum << (31 - bits) : sum >> (bits - 31)) - 0x80000000;
  const int32_t factor = fixed::one_over_one_plus(static_cast<int32_t>(fraction));
  for (int64_t& x : row)
    x = shift_rounding(fixed::times(factor, static_cast<int32_t>(x)),
                       bits + kSumBits - result_bits);
}

}  // namespace

absl::Status integer_curve(KernelContext& context, const IntegerForm& form) {
  const Curve curve = curve_of(form, context.input(0).dtype());
  Workspace arrays(context);
  COCO_ASSIGN_OR_RETURN(const int64_t* x, arrays.input<int64_t>(0));
  return set_steps(context, form.scaling,
                   [&](int64_t i) { return curve(x[i] - form.scaling.input.zero_point); });
}

absl::Status integer_softmax(KernelContext& context, const IntegerForm& form) {
  const Tensor& input = context.input(0);
  const AroundAxis shape(input.shape(), form.float_op.get<Softmax>()->axis);
  Workspace arrays(context);
  COCO_ASSIGN_OR_RETURN(const int64_t* x, arrays.input<int64_t>(0));
  COCO_ASSIGN_OR_RETURN(int64_t* y, arrays.zeros<int64_t>(input.shape()));
  const std::array<int32_t, 256> exponentials = softmax_exponentials(form.scaling);
  std::vector<int64_t> row(input.num_elements() > 0 ? shape.size : 0);
  if (!row.empty()) {
    shape.for_each_line([&](int64_t outer, int64_t inner) {
      for (int64_t i = 0; i < shape.size; ++i) row[i] = x[shape.offset(outer, i, inner)];
      const int64_t most = *std::max_element(row.begin(), row.end());
      for (int64_t& element : row) element -= most;
      if (input.dtype() == DType::kI16) {
        short_softmax(form.scaling.input.scale, row);
      } else {
        byte_softmax(exponentials, bit_width(context.result_type().dtype()), row);
      }
      for (int64_t i = 0; i < shape.size; ++i) y[shape.offset(outer, i, inner)] = row[i];
    });
  }
  return set_steps(context, form.scaling, [&](int64_t i) { return y[i]; });
}

}  // namespace coco::internal
