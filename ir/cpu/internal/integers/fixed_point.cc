#include "coco/ir/cpu/internal/integers/fixed_point.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace coco::internal::fixed {
namespace {

constexpr int32_t kAlmostOne = std::numeric_limits<int32_t>::max();

int32_t number(double real, int integer_bits = 0) {
  return static_cast<int32_t>(std::lround(std::ldexp(real, 31 - integer_bits)));
}

// For x from -1/4 up to 0: Taylor's series of the fourth degree about -1/8.
int32_t exp_near_zero(int32_t x) {
  static const int32_t at_centre = number(std::exp(-0.125));
  const int32_t d = x + number(0.125);
  const int32_t square = times(d, d);
  const int32_t higher = saturated(shift_rounding(times(square, square), 2)) + times(square, d);
  const int64_t rest = shift_rounding(times(higher, number(1.0 / 3)) + square, 1);
  return saturated(int64_t{at_centre} + times(at_centre, saturated(d + rest)));
}

// 2 / (1 + x) in Q2, by three of Newton's steps.
int32_t two_over_one_plus(int32_t x) {
  const int32_t half = saturated((int64_t{x} + kAlmostOne + 1) / 2);
  int32_t guess = number(48.0 / 17, 2) + times(half, number(-32.0 / 17, 2));
  for (int step = 0; step < 3; ++step)
    guess += shift_left(times(guess, number(1, 2) - times(half, guess)), 2);
  return guess;
}

}  // namespace

int32_t saturated(int64_t x) {
  return static_cast<int32_t>(std::clamp<int64_t>(x, -int64_t{kAlmostOne} - 1, kAlmostOne));
}

int32_t shift_left(int64_t x, int bits) {
  return saturated(saturated(x) * (int64_t{1} << std::min(bits, 31)));
}

int64_t shift_rounding(int64_t x, int bits) {
  if (bits == 0) return x;
  const int64_t magnitude = (std::abs(x) + (int64_t{1} << (bits - 1))) >> bits;
  return x < 0 ? -magnitude : magnitude;
}

int32_t times(int32_t a, int32_t b) { return saturated((int64_t{a} * b + (1 << 30)) >> 31); }

int64_t round_wide(const FixedPointMultiplier& factor, int64_t x) {
  constexpr int64_t kWidest = int64_t{1} << 47;
  const int bits = std::clamp(15 - factor.exponent, 1, 62);
  return (std::clamp(x, -kWidest, kWidest) * high_half(factor) + (int64_t{1} << (bits - 1))) >>
         bits;
}

int64_t reach_of(const FixedPointMultiplier& factor, int integer_bits) {
  return static_cast<int64_t>(
      std::ldexp((1 << integer_bits) - 1, 31 - integer_bits - std::max(factor.exponent, 0)));
}

// exp(x) is that of its part above a multiple of 1/4, times a constant for each bit of the rest.
int32_t exp_of_negative(int32_t x, int integer_bits) {
  static const std::array<int32_t, 7> factors = [] {
    std::array<int32_t, 7> made{};
    for (size_t i = 0; i < made.size(); ++i) made[i] = number(std::exp(-0.25 * (1 << i)));
    return made;
  }();
  if (x == 0) return kAlmostOne;
  const int32_t quarter = number(0.25, integer_bits);
  const int32_t part = (x & (quarter - 1)) - quarter;
  int32_t result = exp_near_zero(shift_left(part, integer_bits));
  const int64_t quarters = (int64_t{part} - x) / quarter;
  for (size_t i = 0; i < factors.size(); ++i) {
    if ((quarters >> i & 1) != 0) result = times(result, factors[i]);
  }
  return result;
}

int32_t one_over_one_plus(int32_t x) { return shift_left(two_over_one_plus(x), 1); }

int32_t one_minus_over_one_plus(int32_t x) {
  return shift_left(two_over_one_plus(x) - number(1, 2), 2);
}

// Five of Newton's steps in Q3, on x times the power of 4 that brings it to 2^27 at least.
FixedPointMultiplier inverse_root(int32_t x) {
  if (x <= 1) return {kAlmostOne, 0};
  int exponent = -11;
  for (; x >= 1 << 29; x /= 4) --exponent;
  for (; x < 1 << 27; x *= 4) ++exponent;
  const int32_t half = saturated(shift_rounding(x >> 1, 1));
  int32_t root = number(1, 3);
  for (int step = 0; step < 5; ++step) {
    const int32_t cube = shift_left(times(times(root, root), root), 6);
    root = shift_left(int64_t{times(number(1.5, 3), root)} - times(half, cube), 3);
  }
  root = times(root, number(std::sqrt(0.5)));
  return exponent > 0 ? FixedPointMultiplier{shift_left(root, exponent), 0}
                      : FixedPointMultiplier{root, exponent};
}

}  // namespace coco::internal::fixed
