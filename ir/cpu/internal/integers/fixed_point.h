// The fixed-point arithmetic of TFLite's integer operators. A number in Qn has n integer bits and
// 31 - n fractional ones.
#ifndef COCO_IR_CPU_INTERNAL_INTEGERS_FIXED_POINT_H_
#define COCO_IR_CPU_INTERNAL_INTEGERS_FIXED_POINT_H_

#include <cstdint>

#include "coco/ir/cpu/multipliers.h"

namespace coco::internal::fixed {

int32_t saturated(int64_t x);
int32_t shift_left(int64_t x, int bits);  // It saturates.
// x / 2^bits, with halves going away from zero.
int64_t shift_rounding(int64_t x, int bits);
// The product of two numbers in Q0, with halves going up.
int32_t times(int32_t a, int32_t b);

inline int32_t high_half(const FixedPointMultiplier& factor) {
  return factor.mantissa < 0x7fff0000 ? (factor.mantissa + 0x8000) >> 16 : 0x7fff;
}
// x times the factor, for sums of 64 bits: with only the high half of the mantissa.
int64_t round_wide(const FixedPointMultiplier& factor, int64_t x);
// The greatest number of steps that `factor` leaves within that many integer bits.
int64_t reach_of(const FixedPointMultiplier& factor, int integer_bits);

// In Q0, of x <= 0 with that many integer bits, which are at most 5.
int32_t exp_of_negative(int32_t x, int integer_bits);
// 1 / (1 + x) and (1 - x) / (1 + x), for x from 0 to 1. All are in Q0.
int32_t one_over_one_plus(int32_t x);
int32_t one_minus_over_one_plus(int32_t x);
// 1 / sqrt(x) for a whole number.
FixedPointMultiplier inverse_root(int32_t x);

}  // namespace coco::internal::fixed

#endif  // COCO_IR_CPU_INTERNAL_INTEGERS_FIXED_POINT_H_
