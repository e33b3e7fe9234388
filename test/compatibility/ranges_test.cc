// The files that `coco quantize --save-ranges` writes.
#include <string>

#include "coco/core/internal/file.h"
#include "coco/ir/quant/calibration.h"
#include "coco/test/support/status.h"

namespace coco {
namespace {

TEST(StoredRanges, MeanTheSame) {
  using testing::ElementsAre;
  ASSERT_OK_AND_ASSIGN(const std::string text,
                       internal::read_file("test/compatibility/v1/ranges.txt"));
  ASSERT_OK_AND_ASSIGN(const Calibration stored, Calibration::parse(text));
  EXPECT_EQ(stored.ranges.at("x").min, -1.5);
  EXPECT_EQ(stored.ranges.at("a \"b\"").max, 6);
  EXPECT_THAT(stored.widened, ElementsAre("last"));
  EXPECT_THAT(stored.equalizing_factors.at("first"), ElementsAre(0.5, 2));
  EXPECT_THAT(stored.bias_shifts.at("first"), ElementsAre(-0.25, 0.125));
}

}  // namespace
}  // namespace coco
