#include <memory>
#include <string>
#include <vector>

#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/printer.h"
#include "coco/ir/ops/activation.h"
#include "coco/ir/ops/control_flow.h"
#include "coco/ir/ops/conversion.h"
#include "coco/ir/ops/elementwise.h"
#include "coco/ir/rewrite/match.h"
#include "coco/ir/rewrite/pass_manager.h"
#include "coco/test/support/graph_test.h"
#include "coco/test/support/small_stack.h"

namespace coco {
namespace {

using test::FailsWith;
using testing::ElementsAre;

// Sigmoid(x) * x, in either order.
bool fuse_swish(const Mul* /*op*/, Rewriter& rewriter) {
  const Value* x = nullptr;
  return rewriter.matches(
             match::either_order<Mul>(match::op<Sigmoid>(match::any(x)), match::same(x))) &&
         rewriter.replace_with(rewriter.apply<Swish>({x}));
}

template <class To>
bool become(const Op* op, Rewriter& rewriter) {
  return rewriter.replace_with(rewriter.apply<To>({op->operand(0)}));
}

class RewriteTest : public test::GraphTest {
 protected:
  // Returns the Mul.
  Op* spell_swish(Value* of) {
    builder.set_location(Location("gate"));
    gate_ = builder.apply<Sigmoid>({of});
    builder.set_location(Location("product"));
    return builder.create<Mul>({of, gate_});
  }

  const Rule swish_ = Rule::of("swish", Contract::kRounding, fuse_swish);
  Value* x_ = input("f32[N,4]", "x");
  Value* gate_ = nullptr;
  PassContext context_;
};

TEST_F(RewriteTest, ANewOpTakesOverNamesCapturesAndSources) {
  Op* product = spell_swish(x_);
  product->set_name("act");
  product->result()->set_name("hidden");
  const auto branch = [&](Builder& inner) { inner.block()->add_output(product->result()); };
  builder.set_location({});
  graph.add_output("y", product->result());
  graph.add_output("z", builder.create<If>({input("bool[]", "c")}, {}, {branch, branch})->result());

  ASSERT_OK(apply_rules(graph, {swish_}, context_));
  EXPECT_EQ(to_string(graph), R"(graph(%x: f32[N,4], %c: bool[]) {
  %hidden = Swish(%x) : f32[N,4] name act at gate, product
  %0 = If(%c) : f32[N,4] block {
    return %hidden
  } block {
    return %hidden
  }
  return y = %hidden, z = %0
}
)");
}

TEST_F(RewriteTest, AnOpThatTakesAnothersPlaceGetsAllItsNotes) {
  builder.set_location(Location("layer", 3));
  Op* op = builder.create<ReLU>({builder.apply<ReLU>({x_})});
  op->set_name("act");
  op->set_metadata({{"device", "npu"}});
  op->result()->set_name("hidden");
  op->result()->set_metadata({{"range", "6"}});
  graph.add_output("y", op->result());

  ASSERT_OK(
      apply_rules(graph, {Rule::of_any<ReLU>("abs", Contract::kExact, become<Abs>)}, context_));
  EXPECT_EQ(to_string(graph), R"(graph(%x: f32[N,4]) {
  %0 = Abs(%x) : f32[N,4] at layer:3
  %hidden meta {"range": "6"} = Abs(%0) : f32[N,4] name act at layer:3 meta {"device": "npu"}
  return y = %hidden
}
)");
}

struct Scoped : OpOf<Scoped> {
  static constexpr char kName[] = "acme.Scoped";
  static constexpr char kOperands[] = "x";
  static constexpr int kBlocks = 1;
  static absl::StatusOr<Type> infer(const TypeContext& context) { return context.type(0); }
};

TEST_F(RewriteTest, ANewOpMayHaveEmptyBlocks) {
  graph.add_output("y", builder.apply<ReLU>({x_}));
  ASSERT_OK(apply_rules(graph, {Rule::of_any<ReLU>("scope", Contract::kExact, become<Scoped>)},
                        context_));
  EXPECT_TRUE(isa<Scoped>(graph.output(0)->producer()));
}

TEST_F(RewriteTest, ReachesOpsInsideTheBlocksOfANewOp) {
  Value* condition = input("bool[]", "c");
  Graph library;
  const auto branch = [&](Builder& inner) {
    inner.block()->add_output(inner.apply<ReLU>({inner.constant(Tensor::scalar(1.0F))}));
  };
  const Block* definition = library.body();
  Builder other(library);
  library.add_output(
      "", other.create<If>({library.add_input("c", condition->type())}, {}, {branch, branch})
              ->result());
  graph.add_output("y", builder.apply<Cast>({condition}, {DType::kF32}));

  const Rule expand =
      Rule::of<Cast>("expand", Contract::kExact, [&](const Cast* op, Rewriter& rewriter) {
        return rewriter.replace_with(rewriter.copy_block(definition, {op->operand(0)}));
      });
  ASSERT_OK(apply_rules(graph, {expand, Rule::of_any<ReLU>("abs", Contract::kExact, become<Abs>)},
                        context_));
  EXPECT_THAT(to_string(graph), testing::HasSubstr("Abs("));
  EXPECT_THAT(to_string(graph), testing::Not(testing::HasSubstr("ReLU")));
}

TEST_F(RewriteTest, SaysWhyARuleDoesNotMatch) {
  Op* product = spell_swish(x_);
  EXPECT_EQ(explain(graph, swish_, product), "");
  EXPECT_EQ(explain(graph, swish_, gate_->producer()), "the rule is not for Sigmoid");
  PassOptions picky;
  picky.accepts = [](const Op* op) { return !isa<Swish>(op); };
  EXPECT_EQ(explain(graph, swish_, product, picky), "the target does not accept the new Swish");

  product->set_operand(0, input("f32[N,4]", "other"));
  EXPECT_EQ(explain(graph, swish_, product), "two values differ that must be the same");
  product->set_operand(0, x_);
  graph.add_output("gate", gate_);
  EXPECT_EQ(explain(graph, swish_, product), "Sigmoid %0 has another use, or is an output");
  EXPECT_EQ(ops.size(), 2);
}

TEST_F(RewriteTest, ARuleThatFailsLeavesNoTrace) {
  graph.add_output("y", builder.apply<ReLU>({x_}));
  const std::string before = to_string(graph);
  using Rewrite = bool (*)(const ReLU*, Rewriter&);
  const std::pair<Rewrite, const char*> cases[] = {
      {[](const ReLU*, Rewriter& r) { return r.replace_with(r.constant(Tensor::scalar(1.0F))); },
       "it gave f32[] for result 0, expected f32[N,4]"},
      {[](const ReLU* op, Rewriter& r) {
         return r.replace_with(r.apply<Add>({op->operand(0), r.constant(test::ints({1}))}));
       },
       "expected elements of f32 like a"},
      {[](const ReLU* op, Rewriter& r) { return r.replace_with(r.apply<Neg>({op->result()})); },
       "reads the op that it replaces"},
      {[](const ReLU* op, Rewriter& r) { return r.replace_with(op->result()); },
       "no other value of the graph"},
      {[](const ReLU* op, Rewriter& r) { return r.apply<Neg>({op->operand(0)}) != nullptr; },
       "it gave 0 replacements, expected 1"},
  };
  for (const auto& [rewrite, expected] : cases) {
    const absl::Status status =
        apply_rules(graph, {Rule::of("bad", Contract::kExact, rewrite)}, context_);
    EXPECT_THAT(status, testing::AllOf(FailsWith("the rule bad failed and was undone"),
                                       FailsWith(expected)));
    EXPECT_EQ(to_string(graph), before);
    EXPECT_EQ(ops.size(), 1);
  }
  const Rewrite changes_its_mind = [](const ReLU* op, Rewriter& r) {
    return r.apply<Neg>({op->operand(0)}) && r.decline("no");
  };
  EXPECT_OK(apply_rules(graph, {Rule::of("shy", Contract::kExact, changes_its_mind)}, context_));
  EXPECT_EQ(ops.size(), 1);
}

TEST_F(RewriteTest, RulesThatUndoEachOtherAreNamed) {
  graph.add_output("y", builder.apply<ReLU>({x_}));
  const Rule there = Rule::of_any<ReLU>("there", Contract::kExact, become<Abs>);
  const Rule back = Rule::of_any<Abs>("back", Contract::kExact, become<ReLU>);
  EXPECT_THAT(apply_rules(graph, {swish_, there, back}, context_),
              FailsWith("undo or repeat each other: there, back"));

  PassManager manager;
  manager.add(Pass::of_rules("a", {there}))
      .add(Pass::of_rules("b", {back}))
      .add_pipeline("both", {"a", "b"}, /*repeats=*/true);
  EXPECT_THAT(manager.run(graph, "both"), FailsWith("undo or repeat each other: there, back"));
  EXPECT_EQ(ops.size(), 1);
}

TEST_F(RewriteTest, ALossyRuleRunsOnlyWhenAskedFor) {
  graph.add_output("y", builder.apply<ReLU>({x_}));
  const Rule lossy = Rule::of_any<ReLU>("lossy", Contract::kLossy, become<Abs>);
  ASSERT_OK(apply_rules(graph, {lossy}, context_));
  EXPECT_TRUE(isa<ReLU>(body->front()));
  EXPECT_THAT(context_.report().warnings,
              testing::ElementsAre(testing::HasSubstr("rule lossy is left out")));
  PassOptions options;
  options.allow_lossy = true;
  PassContext permissive(options);
  ASSERT_OK(apply_rules(graph, {lossy}, permissive));
  EXPECT_TRUE(isa<Abs>(body->front()));
}

TEST_F(RewriteTest, WhatCannotBeRunIsNotCountedAsChecked) {
  graph.add_output("y", spell_swish(x_)->result());
  PassOptions options{std::make_shared<Backend>()};
  options.check = true;
  PassContext context(options);
  ASSERT_OK(apply_rules(graph, {swish_}, context));
  EXPECT_EQ(context.tally("swish").changes, 1);
  EXPECT_EQ(context.tally("swish").checked, 0);
}

TEST_F(RewriteTest, ALongChainTakesTwoAttemptsAnOpAndLittleStack) {
  constexpr size_t kLength = 100'000;
  Value* value = x_;
  for (size_t i = 0; i < kLength; ++i) value = builder.apply<Neg>({value});
  graph.add_output("y", value);
  size_t attempts = 0;
  const Rule cancel{"cancel", Contract::kExact, {}, [&](const Op* op, Rewriter& rewriter) {
                      ++attempts;
                      const auto* first = rewriter.producer<Neg>(op->operand(0));
                      return first && rewriter.replace_with(first->operand(0));
                    }};
  test::on_small_stack([&] { EXPECT_OK(apply_rules(graph, {cancel}, context_)); });
  EXPECT_EQ(graph.output(0), x_);
  EXPECT_LE(attempts, 2 * kLength);
}

TEST_F(RewriteTest, ThePassManagerRunsByNameAndReports) {
  graph.add_output("y", spell_swish(x_)->result());
  PassManager manager;
  manager.add(Pass::of_rules("fuse", {swish_}))
      .add_pipeline("all", {"fuse"}, /*repeats=*/true)
      .add_pipeline("self", {"self"});
  EXPECT_THAT(manager.run(graph, "fuse,fues"),
              FailsWith("there is no pass \"fues\"; did you mean 'fuse'?"));
  EXPECT_THAT(manager.run(graph, "self"), FailsWith("the pipeline self contains itself"));
  EXPECT_EQ(ops.size(), 2);

  std::vector<std::string> events;
  PassOptions options;
  options.before_pass = [&](absl::string_view pass, const Graph& g) {
    events.push_back(absl::StrCat(pass, " from ", g.manager().size()));
  };
  options.after_pass = [&](absl::string_view /*pass*/, const Graph& g) {
    events.push_back(absl::StrCat("to ", g.manager().size()));
  };
  ASSERT_OK_AND_ASSIGN(const PassReport report, manager.run(graph, " all ", options));
  EXPECT_THAT(events, ElementsAre("fuse from 2", "to 1", "fuse from 1", "to 1"));
  EXPECT_EQ(report.passes.at(0).changes, 1);
  EXPECT_EQ(report.rules.at(0).name, "swish");
}

TEST_F(RewriteTest, APassThatBreaksTheGraphIsNamed) {
  graph.add_output("y", builder.apply<ReLU>({x_}));
  PassManager manager;
  manager.add({"careless", [](Graph& g, PassContext& /*context*/) {
                 g.body()->front()->set_operand(0, nullptr);
                 return absl::OkStatus();
               }});
  EXPECT_THAT(manager.run(graph, "careless"),
              FailsWith("the pass careless broke the graph:\nReLU %0: x is absent"));
  allow_faults();
}

}  // namespace
}  // namespace coco
