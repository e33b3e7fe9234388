// The life of an op: creating, attaching, destroying, and each misuse.
#include "coco/ir/graph/op_manager.h"

#include <cstdlib>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/ops/activation.h"
#include "coco/ir/ops/conv.h"
#include "coco/ir/ops/elementwise.h"
#include "coco/test/support/death.h"
#include "coco/test/support/graph_test.h"

namespace coco::test {
namespace {

// Writes "dN " to a log when it is disposed of, and "rN " when it is released.
struct Logged : OpOf<Logged> {
  static constexpr char kName[] = "test.Logged";
  static constexpr char kOperands[] = "x?";
  static constexpr int kBlocks = 1;

  ~Logged() { *log += "r" + label + " "; }
  void on_dispose() {
    *log += "d" + label + " ";
    if (then) then();
  }

  std::string* log = nullptr;
  std::string label;
  std::function<void()> then;
};

Logged* create_logged(OpManager& ops, std::string& log, const char* label) {
  auto* op = ops.create<Logged>();
  op->log = &log;
  op->label = label;
  return op;
}

class OpManagerTest : public GraphTest {
 protected:
  template <class T = ReLU>
  T* named(const char* name, Operands operands = {}) {
    T* op = ops.create<T>(operands);
    op->set_name(name);
    return op;
  }
};

TEST(OpManager, StandsAlone) {
  OpManager ops;
  auto* conv = ops.create<Conv2D>();
  EXPECT_EQ(ops.size(), 1U);
  EXPECT_EQ(*ops.begin(), conv);
  EXPECT_EQ(conv->parent(), nullptr);
  EXPECT_EQ(conv->operand(Conv2D::kBias), nullptr);
  EXPECT_EQ(conv->attributes().group, 1);

  const Handle<Conv2D> handle = ops.handle(conv);
  EXPECT_EQ(ops.get(handle), conv);
  EXPECT_EQ(OpManager().get(handle), nullptr);
  ops.destroy(conv);
  EXPECT_EQ(ops.size(), 0U);
  ASSERT_EQ(ops.create<Conv2D>(), conv);
  EXPECT_EQ(ops.get(handle), nullptr);
}

TEST_F(OpManagerTest, AReusedSlotKeepsNothingOfItsLastOp) {
  Op* op = named("old");
  op->set_location(Location("old"));
  op->result()->set_name("old");
  ops.destroy(op);
  ASSERT_EQ(ops.create<ReLU>(), op);
  op->set_metadata({{"key", "value"}});
  EXPECT_EQ(op->name() + op->result()->name() + op->location().to_string(), "");
}

TEST_F(OpManagerTest, PreparedAttributesAndTypesMakeTheSameOp) {
  Conv2D::Attributes attributes;
  attributes.stride = {2, 3};
  Value* x = input("f32[1]");
  Op* prepared = ops.create<Conv2D>({x}, ops.prepare<Conv2D>(attributes), ops.prepare(x->type()));
  Op* plain = ops.create<Conv2D>({x}, attributes);
  EXPECT_EQ(prepared->result()->type(), x->type());
  EXPECT_TRUE(equivalent(prepared, plain));
  EXPECT_EQ(equivalence_hash(prepared), equivalence_hash(plain));
  EXPECT_FALSE(equivalent(plain, ops.create<Conv2D>({x})));
  EXPECT_FALSE(equivalent(plain, ops.create<Conv2D>({x, x}, attributes)));

  OpManager other;
  expect_death([&] { ops.create<ReLU>({}, other.prepare<ReLU>(), ops.prepare(Type())); },
               "prepared by another manager");
}

TEST_F(OpManagerTest, TryDestroyNamesWhatIsInTheWayAndChangesNothing) {
  allow_faults();
  Op* op = named("a");
  op->set_location(Location("net.py", 3));
  body->append(op);
  EXPECT_EQ(
      ops.try_destroy(op).message(),
      R"(ReLU "a" at net.py:3 is still attached to the graph's body; detach it, or use erase)");
  EXPECT_EQ(op->parent(), body);

  body->detach(op);
  Op* user = named<Add>("b", {nullptr, op->result()});
  graph.add_output("y", op->result());
  EXPECT_THAT(ops.try_destroy(op),
              FailsWith(R"(still used by operand 1 of Add "b", output 0 of the graph's body)"));
  for (int i = 0; i < 10; ++i) ops.create<ReLU>({op->result()});
  EXPECT_THAT(ops.try_destroy(op), FailsWith(" and 7 more"));
  EXPECT_EQ(user->operand(1), op->result());

  EXPECT_THAT(ops.try_destroy(nullptr), FailsWith("the op is null"));
  EXPECT_THAT(OpManager().try_destroy(user), FailsWith("belongs to another manager"));
  EXPECT_OK(ops.try_destroy(user));
  EXPECT_THAT(ops.try_destroy(user), FailsWith("the op has been destroyed"));
}

// Under AddressSanitizer, this also shows that the checks can read a poisoned slot.
template <class T>
void expect_each_misuse_to_die() {
  Graph graph;
  Graph other;
  OpManager& ops = graph.manager();
  Block* body = graph.body();
  const auto create = [](Graph& owner, Operands operands = {}) -> Op* {
    return owner.manager().create<T>(operands, {}, type("f32[]"));
  };
  Op* attached = create(graph);
  body->append(attached);
  Op* used = create(graph);
  Op* user = create(graph, {used->result()});
  Op* foreign = create(other);
  Op* dead = create(graph);
  Value* dead_value = dead->result();
  ops.destroy(dead);

  const std::string kind = internal::printed_kind(attached);
  const std::string first = kind + " %0";
  const std::string operand = "operand 0 of " + std::string(kind_of<T>().short_name());
  expect_death([&] { ops.destroy(attached); },
               "OpManager::destroy: " + first + " is still attached to the graph's body");
  expect_death([&] { ops.destroy(used); },
               "OpManager::destroy: " + kind + " %1 is still used by operand 0 of " + kind + " %2");
  expect_death([&] { ops.destroy(foreign); },
               "OpManager::destroy: " + first + " belongs to another manager");
  expect_death([&] { ops.destroy(nullptr); }, "OpManager::destroy: the op is null");
  expect_death([&] { ops.destroy(dead); }, "OpManager::destroy: the op has been destroyed");
  expect_death([&] { ops.erase(used); }, "OpManager::erase: " + kind + " %1 is still used");
  expect_death([&] { ops.erase(dead); }, "OpManager::erase: the op has been destroyed");
  expect_death([&] { ops.destroy_all(attached); }, "destroy_all: " + first + " is still attached");
  expect_death([&] { ops.destroy_all(dead); }, "destroy_all: the op has been destroyed");
  expect_death([&] { ops.handle(dead); }, "OpManager::handle: the op has been destroyed");

  const std::string is_foreign = " is " + first + ", which belongs to another graph";
  expect_death([&] { create(graph, {foreign->result()}); }, "create: " + operand + is_foreign);
  expect_death([&] { create(graph, {dead_value}); }, "create: " + operand + " has been destroyed");
  expect_death([&] { user->set_operand(0, foreign->result()); },
               "Op::set_operand: " + operand + is_foreign);
  expect_death([&] { user->set_operands({dead_value}); },
               "Op::set_operands: " + operand + " has been destroyed");
  expect_death([&] { dead->set_operand(0, nullptr); }, "set_operand: the op has been destroyed");
  expect_death([&] { user->operand(1); }, "Op::operand: index 1 is out of range");
  expect_death([&] { graph.add_output("y", foreign->result()); }, "output 0" + is_foreign);
  expect_death([&] { graph.add_output("y", dead_value); }, "output 0 has been destroyed");
  expect_death([&] { attached->result()->replace_all_uses_with(foreign->result()); },
               "the replacement for " + first + " belongs to another graph");
  expect_death([&] { attached->result()->replace_all_uses_with(dead_value); },
               "the replacement for " + first + " has been destroyed");
  expect_death([&] { dead_value->replace_all_uses_with(used->result()); },
               "Value::replace_all_uses_with: the value has been destroyed");

  expect_death([&] { body->append(attached); }, "append: " + first + " is already attached");
  expect_death([&] { body->prepend(foreign); }, "prepend: " + first + " belongs to another");
  expect_death([&] { body->append(dead); }, "Block::append: the op has been destroyed");
  expect_death([&] { body->append(nullptr); }, "Block::append: the op is null");
  expect_death([&] { body->insert_after(dead, user); }, "insert_after: the op has been destroyed");
  expect_death([&] { body->move_to_end(dead); }, "move_to_end: the op has been destroyed");
  expect_death([&] { body->detach(used); }, "detach: " + kind + " %1 is not in the graph's body");
}

TEST(Misuse, OfACompactOp) { expect_each_misuse_to_die<ReLU>(); }
TEST(Misuse, OfAVariadicOp) { expect_each_misuse_to_die<Opaque>(); }

TEST_F(OpManagerTest, MisuseOfBlocksAndArityDies) {
  Op* outer = named<Opaque>("outer");
  Op* inner = named<Opaque>("inner");
  outer->add_block()->append(inner);
  Block* block = inner->add_block();
  Value* argument = block->add_argument({});
  Op* relu = named("relu");
  expect_death([&] { block->append(outer); }, R"("outer" would contain itself)");
  expect_death([&] { block->move_to_end(inner); }, R"("inner" would contain itself)");
  expect_death([&] { relu->set_operands({argument, argument}); },
               "found 2 operands, but ReLU takes (x)");
  expect_death([&] { relu->add_block(); }, "has a fixed number of blocks");
  expect_death([&] { cast<Add>(relu); }, R"(cast: ReLU "relu" is not a Add)");

  ops.destroy(outer);
  expect_death([&] { relu->set_operand(0, argument); }, "operand 0 of ReLU has been destroyed");
  expect_death([&] { block->append(relu); }, "Block::append: the block has been destroyed");
  expect_death([&] { block->add_argument({}); }, "add_argument: the block has been destroyed");
}

#ifdef ABSL_HAVE_ADDRESS_SANITIZER
TEST_F(OpManagerTest, AReadThroughADestroyedOpIsReported) {
  auto* conv = ops.create<Conv2D>();
  ops.destroy(conv);
  expect_death([&] { std::exit(conv->attributes().group == 1); }, "the op has been destroyed");
  expect_death([&] { std::exit(conv->parent() == nullptr); }, "use-after-poison");
}
#endif

TEST_F(OpManagerTest, DestroyAllTakesTheProducersThatOnlyItUsed) {
  Value* shared = builder.apply<ReLU>({input("f32[2]")});
  graph.add_output("y", shared);
  Op* impure = builder.create<Opaque>();
  Value* once = builder.apply<Add>({shared, impure->add_result(shared->type())});
  Value* twice = ops.create<ReLU>({once})->result();
  ops.destroy_all(ops.create<Add>({twice, twice}));
  EXPECT_EQ(ops.size(), 2U);
  EXPECT_EQ(body->front(), shared->producer());
  EXPECT_EQ(body->back(), impure);
}

TEST_F(OpManagerTest, NestedOpsDieWithTheirHolderUnlessAValueEscapes) {
  Value* x = input("f32[2]");
  Op* holder = named<Opaque>("holder");
  Block* block = holder->add_block();
  Value* sum = Builder(block).apply<Add>({x, block->add_argument(x->type())});
  block->add_output(sum);
  block->add_output(x);
  holder->add_result({});

  for (Value* value : {sum, block->argument(0), holder->add_result({})}) {
    Op* user = named("user", {value});
    EXPECT_THAT(ops.try_destroy(holder), FailsWith(R"(still used by operand 0 of ReLU "user")"));
    ops.destroy(user);
  }
  EXPECT_OK(ops.try_destroy(holder));
  EXPECT_EQ(ops.size(), 0U);
  EXPECT_FALSE(x->has_uses());
}

TEST_F(OpManagerTest, HooksRunWithTheLinksInPlaceAndBeforeAnyRelease) {
  std::string log;
  Value* x = input("f32[]");
  Logged* outer = create_logged(ops, log, "0");
  outer->set_operand(0, x);
  outer->block(0)->append(create_logged(ops, log, "1"));
  outer->then = [&] {
    EXPECT_EQ(outer->operand(0), x);
    outer->block(0)->append(create_logged(ops, log, "2"));
  };
  ops.destroy(outer);
  EXPECT_EQ(log, "d0 d1 d2 r0 r1 r2 ");
}

TEST(OpManager, RunsEveryHookBeforeAnyReleaseWhenItDies) {
  std::string log;
  {
    OpManager ops;
    Op* first = create_logged(ops, log, "0");
    Logged* second = create_logged(ops, log, "1");
    second->set_operand(0, first->result());
    second->then = [&] { create_logged(ops, log, "2"); };
  }
  EXPECT_EQ(log, "d0 d1 d2 r0 r1 r2 ");
}

TEST_F(OpManagerTest, ATensorIsFreedWithTheLastOpThatHoldsIt) {
  auto bytes = std::make_shared<std::string>("abcd");
  Op* constant = nullptr;
  Op* opaque = nullptr;
  {
    ASSERT_OK_AND_ASSIGN(const Tensor tensor, Tensor::borrow(DType::kU8, {4}, *bytes, bytes));
    constant = builder.constant(tensor)->producer();
    opaque = builder.create<Opaque>({}, {"test.Op", {{"table", tensor}}});
  }
  std::unique_ptr<Graph> copy = graph.clone();
  ops.erase(constant);
  ops.erase(opaque);
  EXPECT_EQ(bytes.use_count(), 2);
  copy.reset();
  EXPECT_EQ(bytes.use_count(), 1);
}

TEST_F(OpManagerTest, AuditListsDetachedOpsAndFindsABrokenLink) {
  Value* x = input("f32[]");
  Op* first = builder.create<ReLU>({x});
  Op* second = builder.create<ReLU>({x});
  const Op* detached = ops.create<ReLU>();
  EXPECT_EQ(ops.audit().detached, std::vector{detached});

  // An op starts with its place in the block's list.
  auto* node = reinterpret_cast<internal::ListNode*>(second);
  ASSERT_EQ(node->prev, static_cast<void*>(first));
  node->prev = node;
  EXPECT_THAT(ops.audit().links, FailsWith("broken link: the parent of ReLU"));
  node->prev = reinterpret_cast<internal::ListNode*>(first);
}

}  // namespace
}  // namespace coco::test
