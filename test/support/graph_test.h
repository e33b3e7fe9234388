#ifndef COCO_TEST_SUPPORT_GRAPH_TEST_H_
#define COCO_TEST_SUPPORT_GRAPH_TEST_H_

#include <string>
#include <utility>

#include "absl/strings/string_view.h"
#include "coco/ir/graph/builder.h"
#include "coco/ir/graph/graph.h"
#include "coco/test/support/status.h"
#include "coco/test/support/types.h"
#include "gtest/gtest.h"

namespace coco::test {

// A graph and a builder at its end. After each test the graph is audited and verified, and the
// builder must have met no error.
class GraphTest : public testing::Test {
 public:
  // input("f32[N,3]") adds an input to the graph.
  Value* input(absl::string_view text, std::string name = "") {
    return graph.add_input(std::move(name), type(text));
  }
  // For a test that leaves the graph invalid on purpose. It is still audited.
  void allow_faults() { allows_faults_ = true; }

  Graph graph;
  OpManager& ops = graph.manager();
  Block* const body = graph.body();
  Builder builder{graph};

 protected:
  void TearDown() override;

 private:
  bool allows_faults_ = false;
};

}  // namespace coco::test

#endif  // COCO_TEST_SUPPORT_GRAPH_TEST_H_
