#include "coco/test/support/graph_test.h"

#include "coco/ir/graph/printer.h"
#include "coco/ir/graph/verifier.h"

namespace coco::test {

void GraphTest::TearDown() {
  ASSERT_OK(ops.audit().links);
  if (allows_faults_) return;
  EXPECT_OK(builder.status());
  EXPECT_OK(verify(graph)) << to_string(graph);
}

}  // namespace coco::test
