// Each of these either works, or stops with a message that names the call.
#include <stdexcept>
#include <utility>
#include <vector>

#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/expansion.h"
#include "coco/ir/ir.h"
#include "coco/test/support/death.h"
#include "coco/test/support/graph_test.h"

namespace coco {
namespace {

using test::expect_death;

class MisuseTest : public test::GraphTest {
 protected:
  // Each of its blocks has two ReLUs.
  If* branching() {
    const auto branch = [&](Builder& inner) {
      inner.block()->add_output(inner.apply<ReLU>({inner.apply<ReLU>({x_})}));
    };
    return builder.create<If>({condition_}, {}, {branch, branch});
  }

  Value* x_ = input("f32[4]", "x");
  Value* condition_ = input("bool[]", "c");
};

TEST_F(MisuseTest, AWalkSurvivesErasingTheCurrentOp) {
  graph.add_output("y", branching()->result());
  builder.apply<ReLU>({x_});
  int visited = 0;
  walk(body, [&](Op* op) {
    ++visited;
    if (!isa<ReLU>(op)) return;
    op->result()->replace_all_uses_with(op->operand(0));
    ops.erase(op);
  });
  EXPECT_EQ(visited, 6);
  EXPECT_EQ(ops.size(), 1);
}

TEST_F(MisuseTest, AWalkSurvivesErasingWhatItIsInsideOrHasYetToReach) {
  If* outer = branching();
  Op* next = builder.create<Tanh>({x_});
  const Op* last = builder.create<Neg>({x_});
  std::vector<const Op*> visited;
  walk(body, [&](Op* op) {
    visited.push_back(op);
    if (op->parent() == body) return;
    ops.erase(next);
    ops.erase(outer);
  });
  EXPECT_THAT(visited, testing::ElementsAre(outer, testing::_, last));
}

TEST_F(MisuseTest, ABuilderChecksAnOpThatIsLikeTheLast) {
  Op* gone = builder.create<ReLU>({x_});
  Value* destroyed = gone->result();
  ops.erase(gone);
  expect_death([&] { builder.create<ReLU>({destroyed}); }, "operand 0 of ReLU has been destroyed");
  Graph other;
  Value* foreign = other.add_input("x", x_->type());
  expect_death([&] { builder.create<ReLU>({foreign}); }, "belongs to another graph");

  builder.create<LeakyReLU>({x_}, {0.5F});
  EXPECT_EQ(builder.create<LeakyReLU>({x_}, {0.25F})->attributes().alpha, 0.25F);

  Builder second(other);
  second.create<ReLU>({foreign});
  second.create<ReLU>({foreign, nullptr});
  EXPECT_THAT(second.status(), test::FailsWith("found 2 operands"));
}

TEST_F(MisuseTest, AConstWalkStopsIfItsOpGoes) {
  builder.apply<ReLU>({x_});
  expect_death(
      [&] {
        walk(std::as_const(graph).body(), [&](const Op* op) { body->detach(const_cast<Op*>(op)); });
      },
      "walk: an op has left");
}

TEST_F(MisuseTest, UsesMayBeRedirectedErasedOrAddedWhileTheyAreWalked) {
  Value* other = input("f32[4]", "other");
  for (int i = 0; i < 3; ++i) builder.apply<Add>({x_, x_});
  for (Use* use : x_->uses()) use->user()->set_operand(use->index(), other);
  EXPECT_FALSE(x_->has_uses());
  EXPECT_EQ(other->uses().size(), 6);

  for (Use* use : other->uses()) {
    if (use->index() == 0) builder.apply<ReLU>({x_});
    use->user()->set_operand(use->index(), other);  // Which makes it the newest.
  }
  for ([[maybe_unused]] Use* use : x_->uses()) builder.apply<ReLU>({x_});
  EXPECT_EQ(x_->uses().size(), 6);
  for (Use* use : x_->uses()) ops.erase(use->user());
  EXPECT_EQ(ops.size(), 3);
}

TEST_F(MisuseTest, ChangingALaterUseStopsTheWalk) {
  builder.apply<Add>({x_, x_});
  Value* other = input("f32[4]", "other");
  expect_death(
      [&] {
        for (Use* use : x_->uses()) use->user()->set_operands({other, other});
      },
      "Value::uses: a later use was changed");
}

TEST_F(MisuseTest, ABuilderKnowsThatItsBlockIsGoneWhenAnotherHasItsSlot) {
  If* first = branching();
  Block* block = first->block(0);
  Builder stale(block);
  ops.erase(first);
  If* second = branching();
  ASSERT_TRUE(second->block(0) == block || second->block(1) == block);
  expect_death([&] { stale.apply<ReLU>({x_}); },
               "Builder: the block to insert into has been destroyed");
  expect_death([&] { stale.block(); }, "has been destroyed");
  const auto self_destruct = [&](Builder& inner) { ops.erase(inner.block()->parent()); };
  expect_death([&] { builder.create<If>({condition_}, {}, {self_destruct, self_destruct}); },
               "Builder::create: a body destroyed");
}

#ifndef ABSL_HAVE_ADDRESS_SANITIZER  // Which reports these first.
TEST_F(MisuseTest, WhatHasBeenDestroyedSaysSo) {
  Op* relu = builder.create<ReLU>({x_});
  Value* value = relu->result();
  auto* constant = builder.create<Constant>({}, {Tensor::scalar(1.0F)});
  If* holder = branching();
  Block* block = holder->block(0);
  for (Op* op : std::vector<Op*>{relu, constant, holder}) ops.erase(op);

  EXPECT_FALSE(isa<Constant>(constant));
  expect_death([&] { constant->attributes(); }, "Op::attributes: the op has been destroyed");
  expect_death([&] { holder->any_attributes(); }, "Op::attributes: the op has been destroyed");
  expect_death([&] { relu->next(); }, "Op::next: the op has been destroyed");
  expect_death([&] { relu->prev(); }, "Op::prev: the op has been destroyed");
  expect_death([&] { value->users(); }, "Value::users: the value has been destroyed");
  expect_death([&] { value->manager(); }, "Value::manager: the value has been destroyed");
  expect_death([&] { block->front(); }, "Block::front: the block has been destroyed");
  expect_death([&] { walk(block, [](Op*) {}); }, "the block has been destroyed");
  expect_death([&] { ops.handle(value); }, "OpManager::handle");
}
#endif

TEST_F(MisuseTest, NullStopsWithTheCallsName) {
  const Op* none = nullptr;
  expect_death([&] { walk(static_cast<Block*>(nullptr), [](Op*) {}); }, "walk: the block is null");
  expect_death([&] { equivalent(none, none); }, "equivalent: an op is null");
  expect_death([&] { equivalence_hash(none); }, "equivalence_hash: the op is null");
  expect_death([&] { is_free_of_effects(none); }, "is_free_of_effects: the op is null");
  expect_death([&] { describe(none); }, "describe: the op is null");
  AnyAttributes moved(kind_of<ReLU>());
  const AnyAttributes taker = std::move(moved);
  // NOLINTNEXTLINE(*-use-after-move)
  expect_death([&] { ops.create(moved); }, "AnyAttributes: it has been moved from");
}

struct GivesNull : OpOf<GivesNull> {
  static constexpr char kName[] = "test.GivesNull";
  static std::vector<Value*> expand(Builder& builder, Operands /*operands*/) {
    builder.constant(Tensor::scalar(1.0F));
    return {nullptr};
  }
};

struct Throws : OpOf<Throws> {
  static constexpr char kName[] = "test.Throws";
  static constexpr char kOperands[] = "x";
  static absl::StatusOr<Type> infer(const TypeContext& context) {
    if (context.type(0).rank() != 1) throw std::runtime_error("infer");
    return context.type(0);
  }
  static std::vector<Value*> expand(Builder& builder, Operands operands) {
    builder.apply<ReLU>({operands[0]});
    throw std::runtime_error("expand");
  }
};

TEST_F(MisuseTest, ADefinitionThatFailsOrThrowsLeavesNothingBehind) {
  builder.create<GivesNull>();
  builder.create<Throws>({x_});
  EXPECT_THAT(expand_composites(graph, isa<GivesNull>), test::FailsWith("gives no value"));
  EXPECT_THROW(expand_composites(graph, isa<Throws>).IgnoreError(), std::runtime_error);
  EXPECT_EQ(ops.size(), 2);
}

TEST_F(MisuseTest, InferenceThatThrowsChangesNoType) {
  Value* y = builder.apply<ReLU>({x_});
  builder.create<Throws>({y});
  x_->set_type(test::type("f32[2,2]"));
  EXPECT_THROW(infer_types(graph).IgnoreError(), std::runtime_error);
  EXPECT_EQ(y->type(), test::type("f32[4]"));
  x_->set_type(y->type());
}

TEST_F(MisuseTest, ABodyThatThrowsLeavesTheBuilderWhereItWas) {
  const auto thrower = [](Builder& /*inner*/) { throw std::runtime_error("body"); };
  EXPECT_THROW(builder.create<If>({condition_}, {}, {thrower, thrower}), std::runtime_error);
  EXPECT_EQ(builder.block(), body);
  ops.erase(body->back());
}

}  // namespace
}  // namespace coco
