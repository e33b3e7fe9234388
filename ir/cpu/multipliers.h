// The constants with which integer ops compute in fixed point. The reference kernels use them, so a
// compiler that emits them gets the same bits. See docs/integers.md.
#ifndef COCO_IR_CPU_MULTIPLIERS_H_
#define COCO_IR_CPU_MULTIPLIERS_H_

#include <array>
#include <cstdint>
#include <vector>

#include "coco/ir/ops/integer.h"

namespace coco {

// A real number, as mantissa * 2^(exponent - 31).
struct FixedPointMultiplier {
  static FixedPointMultiplier of(double real);

  // Each gives x times the number, with that rounding. Where 32 bits would overflow, they saturate.
  int64_t round_twice(int64_t x) const;
  int64_t round_once(int64_t x) const;

  int32_t mantissa = 0;
  int exponent = 0;
};

// Below, operands have had their zero points taken off, and the result has yet to get its own.

// What brings a product of the operands, or a sum of such, to the result's scale: for an op with a
// weight, and for Mul. There is one for each of `channel_scales`, or else one for all.
std::vector<FixedPointMultiplier> product_multipliers(const IntegerScaling& scaling);

// Add is result(first(a * headroom) + second(b * headroom)). Sub has a difference in the place of
// the sum, and SquaredDifference the square of that.
struct SumMultipliers {
  // For one of those three, on operands of that type.
  static SumMultipliers of(const IntegerForm& form, DType operands);

  int64_t headroom;
  FixedPointMultiplier first;
  FixedPointMultiplier second;
  FixedPointMultiplier result;
};

// What brings the first operand to the result's scale, and divides it by `count`, as for a mean.
FixedPointMultiplier ratio_multiplier(const IntegerScaling& scaling, int64_t count = 1);

// For a Softmax of 8 bits: e to the power of each number of steps below the maximum, in units of
// 2^-31.
std::array<int32_t, 256> softmax_exponentials(const IntegerScaling& scaling);

}  // namespace coco

#endif  // COCO_IR_CPU_MULTIPLIERS_H_
