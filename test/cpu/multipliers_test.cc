// The constants of fixed point, against real arithmetic. test/runtimes holds their last bits.
#include "coco/ir/cpu/multipliers.h"

#include <cmath>

#include "gmock/gmock.h"

namespace coco {
namespace {

double real_of(const FixedPointMultiplier& multiplier) {
  return std::ldexp(multiplier.mantissa, multiplier.exponent - 31);
}

TEST(Multipliers, RoundOnceOrTwice) {
  const FixedPointMultiplier quarter = FixedPointMultiplier::of(0.25);
  EXPECT_EQ(quarter.mantissa, 1 << 30);
  EXPECT_EQ(quarter.exponent, -1);
  EXPECT_EQ(quarter.round_once(5), 1);   // 1.25
  EXPECT_EQ(quarter.round_twice(5), 2);  // 2.5 becomes 3, and 1.5 becomes 2.
  EXPECT_EQ(FixedPointMultiplier::of(-3).round_twice(7), -21);
  EXPECT_EQ(FixedPointMultiplier::of(1e-30).mantissa, 0);
}

TEST(Multipliers, StandForRatiosOfScales) {
  IntegerScaling scaling{{0.5F, 1}, {0.125F, 2}, {}, {0.25F, 3}};
  EXPECT_EQ(real_of(product_multipliers(scaling).at(0)), 0.25);
  EXPECT_NEAR(real_of(ratio_multiplier(scaling, 49)), 2.0 / 49, 1e-10);
  const SumMultipliers sum =
      SumMultipliers::of({AnyAttributes(kind_of<Add>()), scaling}, DType::kI8);
  const double common = static_cast<double>(sum.headroom) * real_of(sum.result);
  EXPECT_EQ(real_of(sum.first) * common, 2);
  EXPECT_EQ(real_of(sum.second) * common, 0.5);
  for (const int steps : {0, 1, 7, 255})
    EXPECT_NEAR(softmax_exponentials(scaling)[steps] * 0x1p-31, std::exp(-0.5 * steps), 1e-6);

  scaling.channel_scales = Tensor::of<float>({2}, {1, 3});
  EXPECT_EQ(real_of(product_multipliers(scaling).at(1)), 6);
}

}  // namespace
}  // namespace coco
