#include "coco/ir/edit/edit.h"

#include <map>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "coco/ir/cpu/cpu.h"
#include "coco/ir/ir.h"
#include "coco/ir/ops/inliner.h"
#include "coco/ir/testing/matchers.h"
#include "coco/ir/testing/same_results.h"
#include "coco/test/support/parsed.h"
#include "coco/test/support/small_stack.h"
#include "coco/test/support/status.h"
#include "coco/test/support/types.h"

namespace coco::test {
namespace {

using matchers::HasOps;
using matchers::HasSameResultsAs;
using matchers::HasType;
using matchers::IsValid;

class Functions : public SymbolTable {
 public:
  absl::StatusOr<std::shared_ptr<const Graph>> graph_of(absl::string_view name) const override {
    return graphs.at(std::string(name));
  }
  std::map<std::string, std::shared_ptr<const Graph>> graphs;
};

class EditTest : public testing::Test {
 protected:
  Op* op(const char* name) { return find_op(*graph_, name).value(); }
  Value* value(const char* name) { return find_value(*graph_, name).value(); }
  void expect_refused(const absl::Status& status, const char* cause) {
    EXPECT_THAT(status, FailsWith(cause));
    EXPECT_EQ(to_string(*graph_), to_string(*original_));
    EXPECT_EQ(graph_->manager().size(), original_->manager().size());
  }

  const std::unique_ptr<Graph> graph_ = parsed(R"(graph net(%x: f32[N,4], %c: bool[]) {
    %w = Constant(value=f32[4]{1.0, 2.0, 3.0, 4.0})
    %a = Mul(%x, %w) name scale at scale meta {"device": "npu", "tile": "4"}
    %side = Neg(%a) name side
    %b = Tanh(%a) name act at act meta {"device": "npu"}
    %d = If(%c) name choice block {
      %inner = Add(%b, %side) name sum
      return %inner
    } block {
      return %b
    }
    %e = Exp(%d) name head
    return y = %e
  })");
  const std::unique_ptr<const Graph> original_ = graph_->clone();
};

TEST_F(EditTest, FindsByName) {
  EXPECT_EQ(value("y"), value("e"));
  EXPECT_EQ(value("inner")->producer(), op("sum"));
  EXPECT_THAT(find_op(*original_, "scael"), FailsWith("did you mean 'scale'"));
  value("a")->set_name("b");
  EXPECT_THAT(find_value(*graph_, "b"), FailsWith("2 values are named \"b\""));
}

TEST_F(EditTest, CopiesOpsToAnotherGraphWithOtherTypes) {
  Graph other;
  IrMapping mapping;
  EXPECT_THAT(copy_ops({op("scale")}, mapping, other.body()),
              FailsWith("it reads %x, which is not mapped"));
  mapping.add(value("x"), other.add_input("in", type("f32[3]")));
  EXPECT_THAT(copy_ops({op("scale")}, mapping, other.body()), FailsWith("do not broadcast"));
  EXPECT_THAT(copy_ops({op("act"), op("scale")}, mapping, other.body()), FailsWith("comes later"));
  EXPECT_TRUE(other.manager().size() == 0 && !mapping[op("scale")]);

  other.input(0)->set_type(type("f32[7,4]"));
  ASSERT_OK(copy_ops({op("scale"), op("act")}, mapping, other.body()));
  EXPECT_THAT(mapping[value("b")], HasType("f32[7,4]"));
  EXPECT_EQ(mapping[op("scale")]->metadata(), op("scale")->metadata());
  mapping.add(value("c"), other.add_input("c", type("bool[]")));
  ASSERT_OK(copy_ops({op("side"), op("choice")}, mapping, other.body()));
  EXPECT_THAT(mapping[value("inner")], HasType("f32[7,4]"));
  EXPECT_THAT(other, testing::AllOf(IsValid(), HasOps({"Mul", "Tanh", "Neg", "If", "Add"})));
}

TEST_F(EditTest, CopiesWithinAGraphOnlyWhereOperandsAreVisible) {
  IrMapping mapping;
  expect_refused(copy_ops({op("act")}, mapping, graph_->body(), op("scale")),
                 "%a, which is not defined there");
  expect_refused(copy_ops({op("act"), op("act")}, mapping, graph_->body()), "twice");
  ASSERT_OK(copy_ops({op("choice")}, mapping, op("choice")->block(1)));
  EXPECT_THAT(
      graph_,
      testing::AllOf(IsValid(), HasOps({"Mul", "Neg", "Tanh", "If", "Add", "If", "Add", "Exp"})));
}

TEST_F(EditTest, ExtractedPartsJoinBackToTheWhole) {
  ASSERT_OK_AND_ASSIGN(const auto front, extract_subgraph(*graph_, {}, {"b", "side"}));
  ASSERT_OK_AND_ASSIGN(const auto back, extract_subgraph(*graph_, {"side", "b"}, {"y"}));
  EXPECT_THAT(front, HasOps({"Mul", "Neg", "Tanh"}));
  EXPECT_THAT(to_string(*back),
              testing::StartsWith("graph net(%side: f32[N,4], %b: f32[N,4], %c: bool[])"));
  ASSERT_OK_AND_ASSIGN(const auto whole,
                       join_graphs(*front, *back, {{"b", "b"}, {"side", "side"}}));
  EXPECT_EQ(to_string(*whole), to_string(*graph_));

  EXPECT_THAT(extract_subgraph(*graph_, {"a"}, {"inner"}),
              FailsWith("visible only in block 0 of If"));
  EXPECT_THAT(extract_subgraph(*graph_, {"b"}, {"a"}),
              FailsWith("%b is among the inputs, but no output needs it"));
  EXPECT_OK(extract_subgraph(*graph_, {"x", "c"}, {"a"}));
  EXPECT_THAT(extract_subgraph(*graph_, {"y", "e"}, {"y"}), FailsWith("twice"));
  EXPECT_THAT(extract_subgraph(*graph_, {}, {"a", "a"}), FailsWith("two outputs are named"));
}

TEST_F(EditTest, ExtractsAnOpForOneResultWhenAnotherIsGiven) {
  const auto graph = parsed(
      "graph(%x: f32[4]) {\n %p, %q = Split(%x, num_outputs=2)\n %y = Sub(%p, %q)\n return %y\n}");
  ASSERT_OK_AND_ASSIGN(const auto part, extract_subgraph(*graph, {"q"}, {"y"}));
  EXPECT_EQ(part->output(0)->producer()->operand(1), part->input(0));
}

TEST_F(EditTest, ExtractingForgetsTheElementsOfItsNewInputs) {
  const auto graph = parsed(R"(graph(%x: f32[12], %z: f32[3,4]) {
    %s = Shape(%z)
    %y = Reshape(%x, %s)
    %k = Constant(value=f32[1]{2})
    %r = Resize(%x, _, %k)
    return %y, %r
  })");
  ASSERT_OK_AND_ASSIGN(const auto part, extract_subgraph(*graph, {"s", "k"}, {"y", "r"}));
  EXPECT_THAT(part->output(0), HasType("f32[?,?]"));
  EXPECT_THAT(part->output(1), HasType("f32[?]"));
}

TEST_F(EditTest, JoiningBindsSymbolsAndRefusesWhatDoesNotFit) {
  const auto first = parsed(
      "graph(%p: f32[2,4]) meta {\"v\": \"1\"} {\n %0 = ReLU(%p)\n return r = %0, p = %p\n}");
  ASSERT_OK_AND_ASSIGN(const auto joined, join_graphs(*first, *graph_, {{"r", "x"}}));
  EXPECT_THAT(joined->find_output("y"), HasType("f32[2,4]"));
  EXPECT_EQ(joined->output_name(0), "p");
  EXPECT_THAT(join_graphs(*first, *graph_, {{"r", "c"}}),
              FailsWith("\"r\" cannot feed \"c\": it is f32[2,4], expected bool[]"));
  EXPECT_THAT(join_graphs(*first, *graph_, {{"x", "r"}}),
              FailsWith("in the first graph: there is no output or input \"x\""));
  EXPECT_THAT(join_graphs(*first, *graph_, {{"r", "x"}, {"p", "x"}}), FailsWith("connected twice"));
  EXPECT_THAT(join_graphs(*first, *first, {}),
              FailsWith("both graphs have an input \"p\"; rename one"));
  EXPECT_THAT(join_graphs(*first, *parsed("graph() meta {\"v\": \"2\"} {\n acme.Odd()\n}"), {}),
              FailsWith("may depend on the metadata \"v\""));
}

TEST_F(EditTest, JoinedGraphsMayShareAnInput) {
  const auto first = parsed("graph(%x: f32[2]) {\n %a = Abs(%x)\n return a = %a\n}");
  const auto second =
      parsed("graph(%a: f32[N], %x: f32[N]) {\n %y = Sub(%a, %x)\n return y = %y\n}");
  ASSERT_OK_AND_ASSIGN(const auto joined, join_graphs(*first, *second, {{"a", "a"}, {"x", "x"}}));
  EXPECT_EQ(to_string(*joined),
            to_string(*parsed(
                "graph(%x: f32[2]) {\n %a = Abs(%x)\n %y = Sub(%a, %x)\n return y = %y\n}")));
}

TEST_F(EditTest, OutlinesOpsAndMovesThoseThatMustFollow) {
  ASSERT_OK_AND_ASSIGN(const Outlined part, outline(*graph_, {op("act"), op("scale")}, "part"));
  EXPECT_THAT(graph_, testing::AllOf(IsValid(), HasOps({"Call", "Neg", "If", "Add", "Exp"})));
  EXPECT_EQ(bare_text(*part.function), R"(graph part(%x: f32[N,4]) {
  %w = Constant(value=f32[4]{1.0, 2.0, 3.0, 4.0}) : f32[4]
  %a = Mul(%x, %w) : f32[N,4]
  %b = Tanh(%a) : f32[N,4]
  return a = %a, b = %b
}
)");
  EXPECT_EQ(graph_->body()->front(), part.call);
  EXPECT_EQ(part.call->location().to_string(), "scale, act");
  EXPECT_EQ(part.call->metadata(), (Metadata{{"device", "npu"}}));
}

TEST_F(EditTest, RefusesToOutlineACycle) {
  expect_refused(outline(*graph_, {op("side"), op("head")}, "f").status(),
                 "would make a cycle, since it must follow If");
  expect_refused(outline(*graph_, {op("side"), op("sum")}, "f").status(), "not in the block");
  expect_refused(outline(*graph_, {}, "f").status(), "no ops");
  const auto effects = parsed("graph() {\n a.First() name a\n a.Second()\n a.Third() name c\n}");
  EXPECT_THAT(outline(*effects, {*find_op(*effects, "a"), *find_op(*effects, "c")}, "f"),
              FailsWith("cycle"));
}

TEST_F(EditTest, AnySetIsOutlinedWithTheSameResultsOrRefused) {
  const std::vector<const char*> names = {"scale", "side", "act", "choice", "head"};
  int refused = 0;
  for (unsigned set = 1; set < 32; ++set) {
    const auto graph = original_->clone();
    std::vector<Op*> ops;
    for (size_t i = 0; i < names.size(); ++i) {
      if ((set >> i & 1) != 0) ops.push_back(*find_op(*graph, names[i]));
    }
    absl::StatusOr<Outlined> part = outline(*graph, ops, "f");
    refused += part.ok() ? 0 : 1;
    Functions functions;
    if (part.ok()) functions.graphs["f"] = std::move(part->function);
    ASSERT_THAT(graph, IsValid());
    ASSERT_OK(inline_calls(*graph, functions));
    EXPECT_THAT(graph, HasSameResultsAs(*original_, cpu::backend())) << set;
  }
  // With scale and choice but not both between them (6); otherwise with head and an earlier op but
  // not choice (7).
  EXPECT_EQ(refused, 13);
}

TEST_F(EditTest, OutlinesInterleavedGroupsAtOnce) {
  // One at a time, the second would have to come both before and after the call of the first.
  const auto graph = parsed(R"(graph(%x: f32[2]) {
    %k = Constant(value=f32[]{3.0})
    %a1 = Neg(%x) name a1
    %b1 = Mul(%x, %k) name b1
    %c1 = Mul(%a1, %k) name c1
    %b2 = Tanh(%b1) name b2
    %a2 = Add(%a1, %b2) name a2
    return %a2, %c1
  })");
  const auto before = graph->clone();
  const auto named = [&](const char* name) { return *find_op(*graph, name); };
  const OpGroup a{{named("a1"), named("a2")}, "a"};
  const OpGroup b{{named("b2"), named("b1")}, "b"};
  const OpGroup c{{named("c1")}, "c"};
  EXPECT_THAT(outline(*graph, {a, {b.ops, "a"}}), FailsWith("two groups are named \"a\""));
  EXPECT_THAT(outline(*graph, {a, {a.ops, "b"}}), FailsWith("it is in both \"a\" and \"b\""));
  EXPECT_THAT(outline(*graph, {a, {{named("b2"), named("c1")}, "b"}}), FailsWith("cycle"));
  EXPECT_THAT(*outline(*graph, {}), testing::IsEmpty());
  ASSERT_EQ(to_string(*graph), to_string(*before));

  ASSERT_OK_AND_ASSIGN(std::vector<Outlined> parts, outline(*graph, {c, a, b}));
  EXPECT_THAT(graph, testing::AllOf(IsValid(), HasOps({"Call", "Call", "Call"})));
  EXPECT_EQ(graph->manager().size(), 3);
  EXPECT_EQ(parts[2].call->next(), parts[1].call);
  Functions functions;
  for (Outlined& part : parts)
    functions.graphs[part.call->attributes().callee] = std::move(part.function);
  ASSERT_OK(inline_calls(*graph, functions));
  EXPECT_THAT(graph, HasSameResultsAs(*before, cpu::backend()));
}

TEST_F(EditTest, AnyGroupsAreOutlinedWithTheSameResultsOrRefused) {
  std::mt19937 engine(2);  // NOLINT(bugprone-random-generator-seed)
  int outlined = 0;
  for (int round = 0; round < 100; ++round) {
    const auto graph = original_->clone();
    std::vector<OpGroup> groups;
    for (Op* each : graph->body()->ops()) {
      const size_t choice = engine() % (groups.size() + 2);
      if (choice == groups.size()) groups.push_back({{}, absl::StrCat("f", choice)});
      if (choice < groups.size()) groups[choice].ops.push_back(each);
    }
    absl::StatusOr<std::vector<Outlined>> parts = outline(*graph, groups);
    if (!parts.ok()) {
      EXPECT_THAT(parts, FailsWith("cycle"));
      EXPECT_EQ(to_string(*graph), to_string(*original_));
      continue;
    }
    ++outlined;
    ASSERT_THAT(graph, IsValid());
    Functions functions;
    for (size_t i = 0; i < groups.size(); ++i)
      functions.graphs[groups[i].name] = std::move((*parts)[i].function);
    ASSERT_OK(inline_calls(*graph, functions));
    EXPECT_THAT(graph, HasSameResultsAs(*original_, cpu::backend())) << round;
  }
  EXPECT_THAT(outlined, testing::AllOf(testing::Gt(20), testing::Lt(100)));
}

TEST_F(EditTest, SortsABlockOrNamesItsCycle) {
  ASSERT_OK(sort_topologically(graph_->body()));
  EXPECT_EQ(to_string(*graph_), to_string(*original_));
  std::mt19937 engine(1);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 20; ++round) {
    std::vector<Op*> ops;
    for (Op* each : graph_->body()->ops()) ops.push_back(each);
    for (int i = 0; i < 6; ++i) graph_->body()->move_to_end(ops[engine() % ops.size()]);
    ASSERT_OK(sort_topologically(graph_->body()));
    ASSERT_THAT(graph_, IsValid());
  }
  op("side")->set_operand(0, value("e"));
  const std::string before = to_string(*graph_);
  EXPECT_THAT(sort_topologically(graph_->body()), FailsWith("which must follow it"));
  EXPECT_EQ(to_string(*graph_), before);
}

TEST_F(EditTest, RenamesAddsAndRemovesPorts) {
  expect_refused(rename_input(*graph_, "x", "c"), "there is an input \"c\" already");
  expect_refused(rename_output(*graph_, "z", "w"), "there is no output \"z\"");
  expect_refused(add_input(*graph_, "n", {DType::kF32, {-1}}).status(), "-1");
  expect_refused(add_output(*graph_, "y", value("a")), "already");
  expect_refused(add_output(*graph_, "z", value("inner")), "not in the graph's body");
  expect_refused(remove_input(*graph_, "x"), "still used by operand 0 of Mul");

  ASSERT_OK(rename_input(*graph_, "x", "image"));
  ASSERT_OK(add_input(*graph_, "spare", type("i8[]")));
  ASSERT_OK(add_output(*graph_, "tap", value("a")));
  ASSERT_OK(remove_input(*graph_, "spare"));
  ASSERT_OK(remove_output(*graph_, "y"));
  ASSERT_OK(rename_output(*graph_, "tap", "scaled"));
  EXPECT_THAT(to_string(*graph_),
              testing::AllOf(testing::StartsWith("graph net(%image: f32[N,4], %c: bool[])"),
                             testing::HasSubstr("return scaled = %a\n")));
}

TEST_F(EditTest, ANewShapeReachesWhatDependsOnItAndNothingElse) {
  expect_refused(set_input_shape(*graph_, "x", {2, 5}), "do not broadcast");
  ASSERT_OK(set_input_shape(*graph_, "x", {2, 3, 4}));
  EXPECT_THAT(value("y"), HasType("f32[2,3,4]"));

  const auto graph = parsed(
      "graph(%x: f32[4], %z: f32[4]) {\n %p = a.Odd(%x) : f32[4]\n %q = a.Odd(%z) : f32[4]\n "
      "return %p, %q\n}");
  ASSERT_OK(set_input_shape(*graph, "x", {8}));
  EXPECT_THAT(graph->output(0), HasType("f32[*]"));
  EXPECT_THAT(graph->output(1), HasType("f32[4]"));
}

TEST_F(EditTest, NothingRecursesOnTheLengthOfAGraph) {
  Graph graph;
  Builder builder(graph);
  Value* x = graph.add_input("x", type("f32[4]"));
  std::vector<Op*> ops(20'000);
  for (Op*& each : ops) x = (each = builder.create<Neg>({x}))->result();
  graph.add_output("y", x);
  for (auto each = ops.rbegin(); each != ops.rend(); ++each) graph.body()->move_to_end(*each);
  on_small_stack([&] {
    EXPECT_OK(sort_topologically(graph.body()));
    EXPECT_OK(set_input_shape(graph, "x", {5}));
    EXPECT_OK(join_graphs(graph, **extract_subgraph(graph, {"x"}, {"y"}), {{"y", "x"}}));
    EXPECT_OK(outline(graph, ops, "all"));
  });
  EXPECT_THAT(graph, HasOps({"Call"}));
}

TEST_F(EditTest, JoiningDoesNotMistakeOneGraphsSymbolForTheOthers) {
  const auto first = parsed("graph(%x: f32[N], %z: f32[?]) {\n %y = Abs(%z)\n return y = %y\n}");
  const auto second = parsed("graph(%a: f32[N]) {\n %r = ReLU(%a)\n return r = %r\n}");
  ASSERT_OK_AND_ASSIGN(const auto joined, join_graphs(*first, *second, {{"y", "a"}}));
  EXPECT_THAT(joined->output(0), HasType("f32[?]"));
}

TEST_F(EditTest, SortingASortedBlockLeavesAWalkWhereItIs) {
  const auto graph = parsed("graph(%x: f32[2]) {\n %a = Abs(%x)\n %b = Neg(%a)\n return %b\n}");
  int visits = 0;
  for (Op* visited : graph->body()->ops()) {
    ASSERT_LT(visits++, 2);
    EXPECT_OK(sort_topologically(visited->parent()));
  }
}

TEST_F(EditTest, ExtractsNothingWithoutOutputs) {
  expect_refused(extract_subgraph(*graph_, {}, {}).status(), "no outputs are named");
}

}  // namespace
}  // namespace coco::test
