// Ordering ops, walking them while they change, and the links between values.
#include "coco/ir/graph/block.h"

#include <string>
#include <vector>

#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/ops/activation.h"
#include "coco/ir/ops/elementwise.h"
#include "coco/test/support/graph_test.h"

namespace coco::test {
namespace {

class BlockTest : public GraphTest {
 protected:
  Op* create(char name) {
    Op* op = ops.create<Opaque>();
    op->set_name({name});
    return op;
  }
  void fill(Block* block, const std::string& names) {
    for (const char name : names) block->append(create(name));
  }
  Op* find(char name) {
    for (Op* op : ops) {
      if (op->name()[0] == name) return op;
    }
    return nullptr;
  }
  std::string order() {
    std::string names;
    walk(body, [&](Op* op) { names += op->name(); });
    return names;
  }
  // The ops that a walk of "abcd" visits, if `edit` runs when it is at `at`.
  std::string visited(char at, absl::FunctionRef<void()> edit) {
    for (Op* op : body->ops()) ops.erase(op);
    fill(body, "abcd");
    std::string names;
    for (Op* op : body->ops()) {
      names += op->name();
      if (names.find(at) == names.size() - 1) edit();
    }
    return names;
  }
};

TEST_F(BlockTest, AttachesMovesAndDetaches) {
  body->append(create('c'));
  body->prepend(create('a'));
  body->insert_before(find('c'), create('b'));
  body->insert_after(find('c'), create('d'));
  EXPECT_EQ(order(), "abcd");
  body->move_before(find('a'), find('d'));
  body->move_after(find('c'), find('a'));
  body->move_after(find('b'), find('b'));
  EXPECT_EQ(order(), "dbca");
  find('d')->add_block()->move_to_end(find('a'));
  EXPECT_EQ(order(), "dabc");
  body->detach(find('b'));
  EXPECT_EQ(order(), "dac");
  EXPECT_EQ(find('b')->next(), nullptr);
  EXPECT_EQ(find('c')->prev(), find('d'));
  EXPECT_EQ(ops.size(), 4U);
}

TEST_F(BlockTest, AWalkSurvivesErasingAnyOps) {
  const auto erase = [&](const std::string& names) {
    for (const char name : names) ops.erase(find(name));
  };
  EXPECT_EQ(visited('a', [&] { erase("a"); }), "abcd");
  EXPECT_EQ(visited('b', [&] { erase("c"); }), "abd");
  EXPECT_EQ(visited('b', [&] { erase("bac"); }), "abd");
  EXPECT_EQ(visited('b', [&] { erase("bcda"); }), "ab");
  EXPECT_EQ(visited('d', [&] { erase("d"); }), "abcd");
}

TEST_F(BlockTest, AWalkVisitsTheOpsThatArriveAheadOfIt) {
  EXPECT_EQ(visited('b', [&] { body->insert_after(find('b'), create('x')); }), "abxcd");
  EXPECT_EQ(visited('b', [&] { body->insert_before(find('b'), create('x')); }), "abcd");
  EXPECT_EQ(visited('d', [&] { body->append(create('x')); }), "abcdx");
  EXPECT_EQ(visited('b', [&] { body->move_to_end(find('b')); }), "abcdb");
  EXPECT_EQ(visited('b', [&] { body->move_before(find('a'), find('c')); }), "abd");
  const auto replace_b = [&] {
    body->insert_before(find('b'), create('x'));
    ops.erase(find('b'));
  };
  EXPECT_EQ(visited('b', replace_b), "abcd");
}

TEST_F(BlockTest, AWalkSurvivesAnInnerWalkThatErasesEverything) {
  const auto erase_all = [&] {
    for (Op* op : body->ops()) ops.erase(op);
  };
  EXPECT_EQ(visited('b', erase_all), "ab");
  EXPECT_TRUE(body->empty());
}

TEST_F(BlockTest, AWalkEndsWhenItsBlockIsDestroyed) {
  Op* holder = create('h');
  fill(holder->add_block(), "abc");
  std::string names;
  for (Op* op : holder->block(0)->ops()) {
    names += op->name();
    ops.destroy(holder);
  }
  EXPECT_EQ(names, "a");
}

TEST_F(BlockTest, WalkVisitsAnOpBeforeThoseInsideIt) {
  fill(body, "af");
  fill(find('a')->add_block(), "bd");
  find('a')->add_block();
  fill(find('a')->add_block(), "e");
  fill(find('b')->add_block(), "c");
  EXPECT_EQ(order(), "abcdef");
}

TEST_F(BlockTest, EachUseKnowsItsUserAndIndex) {
  Value* x = input("f32[]");
  Op* add = builder.create<Add>({x, x});
  Op* wide = builder.create<Opaque>({nullptr, x, x, x, x, x, x, x, x, x});
  for (int i = 0; i < 20; ++i) graph.add_output("", x);
  EXPECT_EQ(x->uses().size(), 31U);
  for (Use* use : x->uses()) {
    EXPECT_EQ(use->user() ? use->user()->operand(use->index()) : body->output(use->index()), x);
    EXPECT_EQ(use->output_of(), use->user() ? nullptr : body);
  }
  wide->set_operands({x});
  EXPECT_EQ(x->users(), (std::vector{add, add, wide}));
}

TEST_F(BlockTest, ReplacingAValueRedirectsOutputsAndKeepsTheirNames) {
  Value* x = input("f32[]", "x");
  Op* user = builder.create<Add>({x, x});
  graph.add_output("y", x);
  builder.move_before(user);
  Op* relu = builder.create<ReLU>({x});

  x->replace_all_uses_except(relu->result(), relu);
  EXPECT_TRUE(x->has_one_use());
  EXPECT_EQ(user->operand(1), relu->result());
  EXPECT_EQ(graph.find_output("y"), relu->result());

  relu->result()->replace_all_uses_with(x);
  ops.erase(relu);
  EXPECT_EQ(graph.find_output("y"), graph.find_input("x"));
}

TEST_F(BlockTest, LaterArgumentsAndOutputsMoveDown) {
  for (const char* name : {"a", "b", "c"}) graph.add_output(name, input("f32[]", name));
  body->remove_output(0);
  body->remove_argument(0);
  EXPECT_EQ(graph.find_input("a"), nullptr);
  EXPECT_EQ(graph.find_input("c")->index(), 1U);
  EXPECT_EQ(graph.output_name(1), "c");
  EXPECT_EQ(graph.output(1), graph.input(1));
}

TEST_F(BlockTest, CastsAndVisitorsSelectByKind) {
  const auto number_of = [](const Op* op) {
    return visit(
        op, [](const ReLU*) { return 1; }, [](const Add*) { return 2; },
        [](const Op*) { return 0; });
  };
  Op* add = ops.create<Add>();
  EXPECT_EQ(number_of(ops.create<ReLU>()), 1);
  EXPECT_EQ(number_of(add), 2);
  EXPECT_EQ(number_of(ops.create<Sub>()), 0);
  EXPECT_TRUE((isa<Sub, Add>(add)));
  EXPECT_EQ(dyn_cast<Sub>(add), nullptr);
  EXPECT_FALSE(isa<Add>(nullptr));
}

}  // namespace
}  // namespace coco::test
