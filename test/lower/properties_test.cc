// What holds of every graph and target. COCO_SEEDS sets how many are tried.
#include <cstdlib>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "coco/ir/compare/diff.h"
#include "coco/ir/compare/random_inputs.h"
#include "coco/ir/lower/layout.h"
#include "coco/ir/lower/partition.h"
#include "coco/ir/lower/precision.h"
#include "coco/ir/ops/inliner.h"
#include "random_graphs.h"
#include "support.h"

namespace coco::test {
namespace {

unsigned seeds() {
  const char* given = std::getenv("COCO_SEEDS");
  return given ? static_cast<unsigned>(std::stoul(given)) : 200;
}

std::vector<Datum> inputs_for(const Graph& graph) {
  return *random_inputs(graph, {0, {}, /*other_size=*/2});
}

// Each layer that can be paired must agree, and not only the outputs.
void expect_same(const Graph& before, const Graph& after, const SymbolTable* symbols = nullptr,
                 double tolerance = 2e-4) {
  DiffOptions options;
  options.symbols_of_b = symbols;
  options.tolerance = tolerance;
  const absl::StatusOr<Diff> diff =
      diff_graphs(before, after, *reference_backend(), inputs_for(before), options);
  ASSERT_OK(diff) << to_string(after);
  for (const ValueComparison& layer : diff->layers)
    EXPECT_TRUE(layer.agrees()) << *diff << to_string(after);
  EXPECT_TRUE(diff->agrees()) << *diff << to_string(after);
}

// With names and locations, by which layers are paired.
std::unique_ptr<Graph> graph_for(std::mt19937& engine) {
  std::unique_ptr<Graph> graph = random_image_graph(engine);
  int count = 0;
  for (Op* op : graph->body()->ops()) {
    op->set_location(Location(absl::StrCat("layer", ++count)));
    if (count % 3 != 0) op->result()->set_name(absl::StrCat("value", count));
  }
  return graph;
}

TEST(Properties, LoweringEndsAcceptedWithTheSameResultsOrReportsAndChangesNothing) {
  unsigned lowered_count = 0;
  unsigned changed_count = 0;
  for (unsigned seed = 0; seed < seeds(); ++seed) {
    std::mt19937 engine(seed);
    const std::unique_ptr<Graph> graph = graph_for(engine);
    const Target target = random_target(engine);
    const std::string before = to_string(*graph);
    SCOPED_TRACE(absl::StrCat("seed ", seed, "\n", bare_text(*graph)));
    LowerReport report;
    const auto lowered = lower(*graph, {target}, lower_options(/*checks=*/seed % 8 == 0), &report);
    EXPECT_EQ(to_string(*graph), before);
    for (const Mismatch& mismatch : report.passes.mismatches)
      ADD_FAILURE() << mismatch.diagnostic.to_string();
    EXPECT_THAT(report.passes.warnings, testing::Each(testing::Not(testing::HasSubstr("failed"))));
    ASSERT_EQ(lowered.ok(), report.obstacles.empty()) << lowered.status();
    if (!lowered.ok()) continue;
    ++lowered_count;
    changed_count += accepts_all({target}, *graph) ? 0 : 1;
    EXPECT_TRUE(accepts_all({target}, **lowered)) << bare_text(**lowered);
    expect_same(*graph, **lowered);
  }
  EXPECT_GT(changed_count, seeds() / 4);
  EXPECT_LT(lowered_count, seeds());
}

TEST(Properties, PartitionsHoldWhatTheirTargetsAcceptAndGiveTheSameResults) {
  for (unsigned seed = 0; seed < seeds() / 2; ++seed) {
    std::mt19937 engine(seed);
    const std::unique_ptr<Graph> graph = graph_for(engine);
    SCOPED_TRACE(absl::StrCat("seed ", seed, "\n", bare_text(*graph)));
    Target host("host");
    const std::vector<Target> targets = {random_target(engine),
                                         host.accept_kinds([](const OpKind&) { return true; })};
    ASSERT_OK_AND_ASSIGN(const std::unique_ptr<Graph> lowered,
                         lower(*graph, targets, lower_options()));
    ASSERT_OK_AND_ASSIGN(std::vector<Outlined> pieces,
                         partition(*lowered, targets, {1 + seed % 3}));
    CompilationUnit unit;
    std::string last_target;
    for (Outlined& piece : pieces) {
      const std::string& target = piece.call->attributes().target;
      EXPECT_NE(target, std::exchange(last_target, target));
      if (target == "chip") {
        EXPECT_TRUE(accepts_all({targets[0]}, *piece.function));
        EXPECT_GE(piece.function->manager().size() - count_ops<Constant>(*piece.function),
                  1 + seed % 3);
      }
      ASSERT_OK(
          unit.define({{piece.call->attributes().callee, nullptr, std::move(piece.function)}}));
    }
    ASSERT_OK(inline_calls(*lowered, unit,
                           {nullptr, unit.max_inlined_ops(), /*inline_partitions=*/true}));
    expect_same(*graph, *lowered, &unit);
  }
}

TEST(Properties, TheLayoutKeepsEveryLayerAndSettlesInOneRun) {
  const PassManager passes = PassManager().add(channels_last_pass());
  for (unsigned seed = 0; seed < seeds(); ++seed) {
    std::mt19937 engine(seed);
    const std::unique_ptr<Graph> graph = graph_for(engine);
    SCOPED_TRACE(absl::StrCat("seed ", seed, "\n", bare_text(*graph)));
    const std::unique_ptr<Graph> moved = graph->clone();
    if (seed % 2 == 0) {
      ASSERT_OK(move_channels_last(*moved, "x"));
      move_channels_last(*moved, "y").IgnoreError();  // Its rank may be too low.
    }
    ASSERT_OK(passes.run(*moved, "channels-last", lower_options().passes));
    expect_same(*graph, *moved);
    const size_t transposes = count_ops<Transpose>(*moved);
    ASSERT_OK(passes.run(*moved, "channels-last", lower_options().passes));
    EXPECT_LE(count_ops<Transpose>(*moved), transposes + 1);
    expect_same(*graph, *moved);
  }
}

TEST(Properties, NarrowingKeepsThePortsAndTheToleranceOnItsData) {
  for (unsigned seed = 0; seed < seeds() / 2; ++seed) {
    std::mt19937 engine(seed);
    const std::unique_ptr<Graph> graph = graph_for(engine);
    SCOPED_TRACE(absl::StrCat("seed ", seed, "\n", bare_text(*graph)));
    NarrowOptions options{seed % 4 == 0 ? DType::kBF16 : DType::kF16};
    options.data = {1, [&](size_t) { return inputs_for(*graph); }};
    options.backend = reference_backend();
    options.tolerance = seed % 3 == 0 ? 5e-4 : 1e-2;
    ASSERT_OK_AND_ASSIGN(const std::unique_ptr<Graph> narrowed, narrow_floats(*graph, options));
    ASSERT_OK_AND_ASSIGN(const Diff diff,
                         diff_graphs(*graph, *narrowed, *reference_backend(), inputs_for(*graph)));
    for (size_t i = 0; i < graph->num_outputs(); ++i) {
      EXPECT_EQ(narrowed->output(i)->type(), graph->output(i)->type());
      EXPECT_LE(diff.outputs[i].difference->relative_error(), *options.tolerance);
    }
    walk(narrowed->body(), [&](const Op* op) {
      EXPECT_FALSE(isa<Cast>(op) && isa<Cast>(op->operand(0)->producer())) << bare_text(*narrowed);
    });
  }
}

}  // namespace
}  // namespace coco::test
