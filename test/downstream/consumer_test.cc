#include "coco/ir/ir.h"
#include "gtest/gtest.h"

TEST(Consumer, CreatesAndDestroysAnOp) {
  coco::OpManager mgr;
  auto* op = mgr.create<coco::Conv2D>();
  mgr.destroy(op);
  ASSERT_EQ(mgr.size(), 0);
}
