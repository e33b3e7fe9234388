#include "coco/ir/exec/datum.h"

#include <utility>

#include "gmock/gmock.h"

namespace coco {
namespace {

using testing::ElementsAre;

TEST(DatumTest, ASequenceChangesInPlaceOnlyIfNothingElseHoldsIt) {
  const Tensor a = Tensor::scalar(1.0F);
  const Tensor b = Tensor::scalar(2.0F);
  const Datum shared = Datum::sequence(DType::kF32, {a});
  Datum longer = Datum(shared).inserted(0, b);
  EXPECT_THAT(shared.elements(), ElementsAre(a));
  EXPECT_THAT(longer.elements(), ElementsAre(b, a));

  const auto* before = &longer.elements();
  const Datum shorter = std::move(longer).erased(1);
  EXPECT_THAT(shorter.elements(), ElementsAre(b));
  EXPECT_EQ(&shorter.elements(), before);
}

}  // namespace
}  // namespace coco
