// What a rule may be, what it may not do, and what survives it.
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "coco/ir/ir.h"
#include "coco/ir/rewrite/match.h"
#include "coco/ir/rewrite/ostream.h"
#include "coco/ir/rewrite/pass_manager.h"
#include "coco/test/support/death.h"
#include "coco/test/support/graph_test.h"

namespace coco {
namespace {

class GuardsTest : public test::GraphTest {
 protected:
  template <class Rewrite>
  absl::Status apply_to_relu(Rewrite rewrite) {
    return apply_rules(graph, {Rule::of_any<ReLU>("mine", Contract::kExact, rewrite)}, context_);
  }
  template <class T>
  Op* noted(Value* x, const char* name, Metadata metadata) {
    Op* op = builder.create<T>({x});
    op->set_name(name);
    op->set_metadata(std::move(metadata));
    return op;
  }

  Value* x_ = input("f32[4]", "x");
  PassContext context_;
};

TEST_F(GuardsTest, ARuleMayBeAnyClosure) {
  builder.apply<ReLU>({builder.apply<Tanh>({x_})});
  std::vector<std::string> calls;
  const auto log = [&](const Op* op, Rewriter& /*rewriter*/) {
    calls.emplace_back(op->kind().short_name());
    return false;
  };
  const std::vector<Rule> rules = {
      Rule::of("typed", Contract::kExact,
               [=](const ReLU* op, Rewriter& r) mutable { return log(op, r); }),
      Rule::of<Tanh>("generic", Contract::kExact,
                     [&](const auto* op, auto& r) { return log(op, r); }),
      Rule::of("all", Contract::kExact, log),
      Rule::of_any<Neg, ReLU>("some", Contract::kExact, log),
      Rule::of_kinds(
          "views", Contract::kExact, [](const OpKind& kind) { return kind.has(kView); }, log),
  };
  ASSERT_OK(apply_rules(graph, rules, context_));
  EXPECT_THAT(calls, testing::ElementsAre("Tanh", "Tanh", "ReLU", "ReLU", "ReLU"));
}

TEST_F(GuardsTest, AValueMustBeDefinedBeforeTheRoot) {
  const Value* early = builder.apply<Tanh>({x_});
  for (int i = 0; i < 100; ++i) builder.apply<Neg>({x_});
  graph.add_output("y", builder.apply<ReLU>({x_}));
  const Value* later = builder.apply<Tanh>({x_});
  const Value* nested = nullptr;
  const auto branch = [&](Builder& inner) {
    inner.block()->add_output(inner.apply<Neg>({x_}));
    nested = inner.block()->output(0);
  };
  builder.move_before(body->front());
  builder.create<If>({input("bool[]")}, {}, {branch, branch});
  const Value* detached = ops.create<Neg>({x_}, {}, x_->type())->result();
  const std::string before = to_string(graph);

  for (const Value* hidden : {later, nested, detached}) {
    EXPECT_THAT(apply_to_relu([&](const Op*, Rewriter& r) { return r.replace_with(hidden); }),
                test::FailsWith("which is not defined before"));
    EXPECT_THAT(apply_to_relu(
                    [&](const Op*, Rewriter& r) { return r.replace_with(r.apply<Abs>({hidden})); }),
                test::FailsWith("which is not defined before"));
    EXPECT_EQ(to_string(graph), before);
  }
  EXPECT_OK(apply_to_relu([&](const Op*, Rewriter& r) {
    return r.is_visible(early) && !r.is_visible(later) && r.replace_with(early);
  }));
  EXPECT_EQ(graph.output(0), early);
}

TEST_F(GuardsTest, VisibilityStaysRightAsOpsComeAndGo) {
  const Value* first = builder.apply<Tanh>({x_});
  graph.add_output("first", const_cast<Value*>(first));
  for (int i = 0; i < 100; ++i) graph.add_output(absl::StrCat(i), builder.apply<ReLU>({x_}));
  const Value* last = builder.apply<Tanh>({x_});
  int rewrites = 0;
  // Each new ReLU is rewritten again, many times over, which uses up the room between two numbers.
  ASSERT_OK(apply_to_relu([&](const Op* op, Rewriter& r) {
    EXPECT_TRUE(r.is_visible(first) && r.is_visible(op->prev()->result()));
    EXPECT_FALSE(r.is_visible(last) || r.is_visible(op->next()->result()) ||
                 r.is_visible(op->result()));
    const Value* sum = r.apply<Add>({op->operand(0), first});
    return r.replace_with(++rewrites % 60 == 0 ? sum : r.apply<ReLU>({sum}));
  }));
  EXPECT_EQ(rewrites, 6000);
}

TEST_F(GuardsTest, ARuleThatThrowsLeavesNoOps) {
  graph.add_output("y", builder.apply<ReLU>({x_}));
  const auto thrower = [&](const Op*, Rewriter& r) -> bool {
    r.apply<Abs>({r.apply<Neg>({x_})});
    throw std::runtime_error("rule");
  };
  EXPECT_THROW(apply_to_relu(thrower).IgnoreError(), std::runtime_error);
  EXPECT_EQ(ops.size(), 1);
}

TEST_F(GuardsTest, MisuseOfRulesAndPassesStops) {
  Op* relu = builder.create<ReLU>({x_});
  const Rule empty{"empty", Contract::kExact, {}, nullptr};
  test::expect_death([&] { apply_rules(graph, {empty}, context_).IgnoreError(); },
                     "empty has no function");
  using Rewrite = bool(const ReLU*, Rewriter&);
  test::expect_death([] { Rule::of("null", Contract::kExact, static_cast<Rewrite*>(nullptr)); },
                     "Rule::of: the function is null");
  test::expect_death([] { Rule::of("null", Contract::kExact, std::function<Rewrite>()); },
                     "Rule::of: the function is null");
  const Rule rootless{
      "rootless", Contract::kExact, {nullptr}, [](const Op*, Rewriter&) { return false; }};
  test::expect_death([&] { apply_rules(graph, {rootless}, context_).IgnoreError(); },
                     "rootless has a null root");
  test::expect_death([&] { explain(graph, empty, nullptr); }, "explain: the op is null");
  test::expect_death([&] { apply_rule(*graph.clone(), empty, relu, context_).IgnoreError(); },
                     "apply_rule");
  test::expect_death([&] { PassManager().add({"empty", nullptr}); }, "empty has no function");
  test::expect_death(
      [&] {
        apply_to_relu([&](const Op*, Rewriter& r) {
          body->detach(relu);
          return r.replace_with(x_);
        }).IgnoreError();
      },
      "other than through its Rewriter");
}

// ReLU(Tanh(x)) as one Tanh, as if it could take an activation.
bool absorb_relu(const Op* op, Rewriter& rewriter) {
  const Op* layer = rewriter.shared_producer_if(
      op->operand(0), [](const OpKind& kind) { return kind.has(kElementwise); });
  return layer &&
         rewriter.replace_with(rewriter.apply<Tanh>({rewriter.apply<Abs>({layer->operand(0)})}));
}

TEST_F(GuardsTest, NewOpsInheritFromThoseThatAreErased) {
  Op* layer = noted<Tanh>(x_, "layer", {{"tile", "8"}, {"who", "layer"}});
  Op* relu = noted<ReLU>(layer->result(), "relu", {{"who", "relu"}, {"device", "npu"}});
  relu->result()->set_metadata({{"range", "6"}});
  graph.add_output("y", relu->result());
  ASSERT_OK(apply_to_relu(absorb_relu));
  EXPECT_EQ(body->back()->name(), "layer");
  EXPECT_EQ(body->back()->metadata(),
            (Metadata{{"tile", "8"}, {"who", "layer"}, {"device", "npu"}}));
  EXPECT_EQ(body->front()->name(), "");
  EXPECT_EQ(body->front()->metadata(),
            (Metadata{{"who", "relu"}, {"device", "npu"}, {"tile", "8"}}));
  EXPECT_EQ(graph.output(0)->metadata(), (Metadata{{"range", "6"}}));
}

TEST_F(GuardsTest, AnOpThatStaysKeepsItsNotesToItself) {
  Op* layer = noted<Tanh>(x_, "layer", {{"tile", "8"}});
  graph.add_output("y", noted<ReLU>(layer->result(), "relu", {})->result());
  graph.add_output("z", layer->result());
  ASSERT_OK(apply_to_relu(absorb_relu));
  EXPECT_EQ(body->back()->name(), "relu");
  EXPECT_EQ(body->back()->metadata(), Metadata());
}

TEST_F(GuardsTest, NothingIsFusedAcrossABoundary) {
  Op* layer = noted<Tanh>(x_, "layer", {{"device", "cpu"}});
  Op* relu = noted<ReLU>(layer->result(), "relu", {{"device", "npu"}});
  const Rule shown = Rule::of<ReLU>("shown", Contract::kExact,
                                    [](const Op* op, Rewriter& r) { return absorb_relu(op, r); });
  const Rule by_hand = Rule::of("by hand", Contract::kExact, [](const ReLU* op, Rewriter& r) {
    return r.replace_with(r.apply<Abs>({op->operand(0)->producer()->operand(0)}));
  });
  const Rule alone = Rule::of("alone", Contract::kExact, [](const ReLU* op, Rewriter& r) {
    return r.replace_with(r.apply<Abs>({op->operand(0)}));
  });
  PassOptions options;
  options.boundary_keys = {"device"};
  EXPECT_EQ(explain(graph, shown, relu, options), "Tanh \"layer\" is across a boundary");
  EXPECT_EQ(explain(graph, by_hand, relu, options), "it would merge ops across a boundary");
  EXPECT_EQ(explain(graph, alone, relu, options), "");
  layer->set_metadata({});
  EXPECT_NE(explain(graph, shown, relu, options), "");
  layer->set_metadata(relu->metadata());
  EXPECT_EQ(explain(graph, shown, relu, options) + explain(graph, by_hand, relu, options), "");
}

TEST_F(GuardsTest, RulesShareTheRunsBudgetAndWarnings) {
  PassOptions options;
  options.max_fold_steps = 10;
  options.max_fold_growth = 100;
  context_ = PassContext(options);
  for (int i = 0; i < 70; ++i) builder.apply<ReLU>({x_});
  int afforded = 0;
  ASSERT_OK(apply_to_relu([&](const Op*, Rewriter& r) {
    if (r.fold_budget().steps_left() < 10) r.warn("spent");
    if (r.fold_budget().steps_left() < 10) return false;
    r.fold_budget().spend_steps(10);
    r.fold_budget().spend_bytes(99);
    return ++afforded < 0;
  }));
  EXPECT_EQ(afforded, 64);
  EXPECT_EQ(context_.fold_budget().bytes_left(), 64);
  context_.warn("other");
  EXPECT_THAT(context_.report().warnings, testing::ElementsAre("spent", "other"));
  EXPECT_THAT((std::ostringstream() << Contract::kLossy << context_.report()).str(),
              testing::StartsWith("lossy changes"));
}

}  // namespace
}  // namespace coco
