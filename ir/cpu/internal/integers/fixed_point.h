// The fixed-point arithmetic of TFLite's integer operators. A number in Qn has n integer bits and
// 31 - n fractional ones.
#ifndef COCO_IR_CPU_INTERNAL_INTEGERS_FIXED_POINT_H_
#define COCO_IR_CPU_INTERNAL_INTEGERS_FIXED_POINT_H_

#include <cstdint>

namespace coco::internal::fixed {

// x / 2^bits, with halves going away from zero.
int64_t shift_rounding(int64_t x, int bits);
// The product of two numbers in Q0, with halves going up.
int32_t times(int32_t a, int32_t b);

// A real number that is not negative, as mantissa * 2^(exponent - 31).
struct Multiplier {
  static Multiplier of(double real);

  // Each gives x times the number. Where TFLite's own integers would overflow, they saturate.
  int64_t round_twice(int64_t x) const;
  int64_t round_once(int64_t x) const;
  // For sums of 64 bits, with only the high half of the mantissa.
  int64_t round_wide(int64_t x) const;
  int32_t high_half() const { return mantissa < 0x7fff0000 ? (mantissa + 0x8000) >> 16 : 0x7fff; }

  int32_t mantissa = 0;
  int exponent = 0;
};

// In Q0, of x <= 0 with that many integer bits, which are at most 5.
int32_t exp_of_negative(int32_t x, int integer_bits);
// 1 / (1 + x) and (1 - x) / (1 + x), for x from 0 to 1. All are in Q0.
int32_t one_over_one_plus(int32_t x);
int32_t one_minus_over_one_plus(int32_t x);
// 1 / sqrt(x) for a whole number.
Multiplier inverse_root(int32_t x);

}  // namespace coco::internal::fixed

#endif  // COCO_IR_CPU_INTERNAL_INTEGERS_FIXED_POINT_H_
