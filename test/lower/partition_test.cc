// Splitting a graph among targets.
#include "coco/ir/lower/partition.h"

#include <string>
#include <vector>

#include "coco/ir/graph/notes.h"
#include "coco/ir/ops/inliner.h"
#include "coco/ir/ops/random.h"
#include "coco/ir/text/graphviz.h"
#include "support.h"

namespace coco::test {
namespace {

std::vector<Target> chip_and_host() {
  return {Target("chip").accept<Add, ReLU, If>(),
          Target("host").accept_kinds([](const OpKind& /*kind*/) { return true; })};
}

// "chip: Add ReLU" for each.
std::vector<std::string> pieces_of(Graph& graph, size_t min_ops = 1) {
  std::vector<std::string> pieces;
  const std::vector<Outlined> outlined = partition(graph, chip_and_host(), {min_ops}).value();
  for (const Outlined& piece : outlined) {
    std::string& text = pieces.emplace_back(piece.call->attributes().target + ":");
    for (const Op* op : std::as_const(*piece.function).body()->ops())
      absl::StrAppend(&text, " ", op->kind().short_name());
  }
  EXPECT_THAT(graph, IsValid());
  return pieces;
}

TEST(Partition, CutsOnlyWhereACycleWouldForm) {
  EXPECT_THAT(pieces_of(*scripted("(x: f32[2]):\n a = ReLU(x)\n return Sin(a) + ReLU(a), Cos(x)")),
              testing::ElementsAre("chip: ReLU ReLU", "host: Sin Cos", "chip: Add"));
}

TEST(Partition, StartsWithWhicheverTargetGivesFewerPieces) {
  EXPECT_THAT(pieces_of(*scripted("(x: f32[2]):\n return ReLU(x) + Sin(x)")),
              testing::ElementsAre("host: Sin", "chip: ReLU Add"));
}

TEST(Partition, GivesIslandsAway) {
  const char* source = "(x: f32[2]):\n return ReLU(Cos(ReLU(Sin(x))) + x)";
  EXPECT_EQ(pieces_of(*scripted(source)).size(), 4);
  EXPECT_THAT(pieces_of(*scripted(source), 2),
              testing::ElementsAre("host: Sin ReLU Cos", "chip: Add ReLU"));
}

TEST(Partition, KeepsABlockWholeAndEffectsInOrder) {
  const auto graph = parsed(R"(graph g(%x: f32[2], %c: bool[]) {
    %y = If(%c) block {
      %0 = Sin(%x)
      return %0
    } block {
      return %x
    }
    return %y
  })");
  EXPECT_THAT(pieces_of(*graph), testing::ElementsAre("host: If"));
  const auto random =
      scripted("(x: f32[2]):\n return RandomUniformLike(ReLU(Sin(x))), RandomNormalLike(x)");
  EXPECT_EQ(pieces_of(*random).back(), "host: RandomUniformLike RandomNormalLike");
}

TEST(Partition, ChangesNothingIfAnOpHasNoTarget) {
  const auto graph = scripted("(x: f32[2]):\n return Sin(ReLU(x))");
  const std::string before = to_string(*graph);
  EXPECT_THAT(partition(*graph, {chip_and_host()[0]}), FailsWith("Sin %1: no target accepts it"));
  EXPECT_EQ(to_string(*graph), before);
}

TEST(Partition, StaysUnlessInliningIsAskedForAndHasAColourEitherWay) {
  const auto graph = scripted("(x: f32[2]):\n return Sin(ReLU(x))");
  CompilationUnit unit;
  ASSERT_OK_AND_ASSIGN(std::vector<Outlined> pieces, partition(*graph, chip_and_host()));
  for (Outlined& piece : pieces)
    ASSERT_OK(unit.define({{piece.call->attributes().callee, nullptr, std::move(piece.function)}}));
  const auto has_two_colours = testing::AllOf(testing::ContainsRegex("on chip[^\n]*#d3eedb"),
                                              testing::ContainsRegex("on host[^\n]*#fbdcd0"));
  ASSERT_OK(inline_calls(*graph, unit));
  EXPECT_THAT(graph, HasOps({"Call", "Call"}));
  EXPECT_THAT(to_dot(*graph), has_two_colours);
  ASSERT_OK(inline_calls(*graph, unit, {nullptr, 100, /*inline_partitions=*/true}));
  EXPECT_THAT(graph, HasOps({"ReLU", "Sin"}));
  EXPECT_EQ(*find_metadata(graph->body()->back()->metadata(), kTargetKey), "host");
  EXPECT_THAT(to_dot(*graph), has_two_colours);
}

}  // namespace
}  // namespace coco::test
