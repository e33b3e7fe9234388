// `cse` looks through a value's first few uses and hashes the rest: both must find every twin.
#include <algorithm>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "coco/ir/graph/printer.h"
#include "coco/ir/ops/activation.h"
#include "coco/ir/ops/quantization_notes.h"
#include "coco/ir/passes/passes.h"
#include "coco/test/support/graph_test.h"
#include "coco/test/support/parsed.h"

namespace coco::test {
namespace {

TEST(Merging, KeepsApartIntegersThatStandForOtherNumbers) {
  const auto graph = parsed(R"(graph(%x: i8[2,3]) {
    %a = Flatten(%x, axis=0)
    %b = Flatten(%x, axis=0)
    %c = Flatten(%x, axis=0)
    return %a, %b, %c
  })");
  for (const size_t i : {0, 1, 2}) note_quantization(graph->output(i), {i == 1 ? 0.5F : 2.0F, 0});
  ASSERT_TRUE(builtin_passes().run(*graph, "cse").ok());
  EXPECT_EQ(noted_quantization(graph->output(1))->scale, 0.5F);
  EXPECT_EQ(graph->output(2), graph->output(0));
}

TEST(Merging, FindsTwinsAtAnyFanOutAndInAnyOrderOfUses) {
  for (int users = 1; users <= 60; ++users) {
    std::mt19937 random(users);
    Graph graph;
    Builder builder(graph);
    Value* x = graph.add_input("x", type("f32[2]"));
    std::vector<Op*> ops;
    std::set<float> slopes;
    for (int i = 0; i < users; ++i) {
      const auto slope = static_cast<float>(random() % 16);
      slopes.insert(slope);
      ops.push_back(builder.create<LeakyReLU>({x}, {slope}));
      graph.body()->add_output(ops.back()->result());
    }
    std::shuffle(ops.begin(), ops.end(), random);
    for (Op* op : ops) graph.body()->move_to_end(op);

    ASSERT_OK(builtin_passes().run(graph, "cse").status());
    EXPECT_EQ(graph.manager().size(), slopes.size()) << users << " users";
  }
}

TEST(Merging, LeavesAnEarlierOpThatMustStay) {
  const auto graph = parsed(R"(graph(%c: bool[], %x: f32[2]) {
    %u = acme.Make(%x)
    %y = If(%c) block {
      %a = Identity(%u)
      %p = acme.Use(%a) : f32[2]
      %b = Identity(%u) : f32[2]
      %q = Add(%p, %b)
      return %q
    } block {
      return %x
    }
    return %y
  })");
  const std::string before = to_string(*graph);
  ASSERT_OK(builtin_passes().run(*graph, "cse").status());
  EXPECT_EQ(to_string(*graph), before);
}

}  // namespace
}  // namespace coco::test
