// Ordering ops for a lower peak.
#include "coco/ir/memory/order.h"

#include <algorithm>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "coco/ir/graph/opaque.h"
#include "coco/ir/graph/verifier.h"
#include "coco/ir/ir.h"
#include "coco/ir/memory/plan.h"
#include "coco/test/support/parsed.h"
#include "coco/test/support/status.h"
#include "random_graphs.h"

namespace coco::test {
namespace {

int64_t peak_of(const Graph& graph, const MemoryRules& rules = {}) {
  return plan_memory(graph, {rules, {0, 0}})->lower_bound;
}

// Of any order that ends with the ops that are `left`.
int64_t least_peak(Graph& graph, const MemoryRules& rules, const std::vector<Op*>& left) {
  if (left.empty()) return peak_of(graph, rules);
  int64_t least = std::numeric_limits<int64_t>::max();
  for (size_t i = 0; i < left.size(); ++i) {
    Op* op = left[i];
    const auto is_missing = [&](Value* x) {
      return x && std::count(left.begin(), left.end(), x->producer()) > 0;
    };
    if (std::any_of(op->operands().begin(), op->operands().end(), is_missing)) continue;
    graph.body()->move_to_end(op);
    std::vector<Op*> rest = left;
    rest.erase(std::find(rest.begin(), rest.end(), op));
    least = std::min(least, least_peak(graph, rules, rest));
  }
  return least;
}

TEST(Order, FinishesOneBranchBeforeTheNextHoweverManyThereAre) {
  constexpr int kBranches = 300;
  Graph graph;
  Builder builder(graph);
  Value* x = graph.add_input("x", {DType::kF32, {4}});
  Value* repeats = builder.constant(Tensor::of<int64_t>({1}, {100}));
  std::vector<Value*> wide(kBranches);
  for (Value*& branch : wide) branch = builder.apply<Tile>({x, repeats});
  Value* total = builder.apply<ReduceSum>({x});
  for (Value* branch : wide)
    total = builder.apply<Add>({builder.apply<ReduceSum>({branch}), total});
  graph.add_output("y", total);

  EXPECT_GE(peak_of(graph), kBranches * 1600);
  EXPECT_TRUE(order_for_memory(graph).value());
  EXPECT_EQ(peak_of(graph), 1600 + 3 * 16);  // Beside x, the total and one sum.
  EXPECT_OK(verify(graph));
  EXPECT_FALSE(order_for_memory(graph).value());
}

TEST(Order, IsAsGoodAsTryingEveryOrder) {
  int moved = 0;
  for (int seed = 0; seed < 300; ++seed) {
    std::mt19937 engine(seed);
    const auto graph = random_graph(engine, 5, /*has_blocks=*/false);
    const MemoryRules rules = random_rules(engine);
    moved += order_for_memory(*graph, rules).value() ? 1 : 0;
    const int64_t found = peak_of(*graph, rules);
    std::vector<Op*> ops;
    for (Op* op : graph->body()->ops()) {
      if (!isa<Constant>(op)) ops.push_back(op);
    }
    if (ops.size() > 7) continue;
    ASSERT_EQ(found, least_peak(*graph, rules, ops)) << "seed " << seed;
  }
  EXPECT_GT(moved, 50);
}

TEST(Order, IsNeverWorse) {
  int lowered = 0;
  for (int seed = 0; seed < 100; ++seed) {
    std::mt19937 engine(seed);
    const bool has_blocks = seed % 2 == 0;
    const auto graph = random_graph(engine, 14, has_blocks);
    const MemoryRules rules = random_rules(engine);
    const int64_t before = peak_of(*graph, rules);
    const std::string text = bare_text(*graph);
    ASSERT_OK_AND_ASSIGN(const bool has_moved, order_for_memory(*graph, rules));
    ASSERT_OK(verify(*graph));
    EXPECT_EQ(has_moved, bare_text(*graph) != text) << "seed " << seed;
    const int64_t after = peak_of(*graph, rules);
    ASSERT_LE(after, has_moved && !has_blocks ? before - 1 : before) << "seed " << seed;
    lowered += after < before ? 1 : 0;
  }
  EXPECT_GT(lowered, 40);
}

TEST(Order, KeepsEffectsInTheirOrder) {
  const auto graph = parsed(R"(graph(%x: f32[4]) {
    %a = acme.First(%x) : f32[100]
    %b = acme.Second(%x) : f32[100]
    %c = acme.Third(%a) : f32[1]
    %d = ReduceSum(%b)
    return %c, %d
  })");
  EXPECT_OK(order_for_memory(*graph));
  std::string names;
  for (const Op* op : graph->body()->ops()) names += isa<Opaque>(op) ? op->result()->name() : "";
  EXPECT_EQ(names, "abc");
}

TEST(Order, RefusesAnOpenSize) {
  EXPECT_THAT(order_for_memory(*parsed("graph(%x: f32[N]) { return %x }")), FailsWith("--dim N="));
}

}  // namespace
}  // namespace coco::test
