// Compiling, running and inlining. The values for If and Loop follow the ONNX specification.
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "coco/ir/exec/code.h"
#include "coco/ir/graph/builder.h"
#include "coco/ir/graph/printer.h"
#include "coco/ir/graph/verifier.h"
#include "coco/ir/ops/builtin_ops.h"
#include "coco/ir/ops/inliner.h"
#include "coco/ir/text/parser.h"
#include "coco/test/support/small_stack.h"
#include "coco/test/support/status.h"
#include "coco/test/support/tiny_backend.h"
#include "coco/test/support/types.h"
#include "gtest/gtest.h"

namespace coco {
namespace {

using test::f32;
using test::FailsWith;
using Tensors = std::vector<Tensor>;

Tensor floats(Sizes shape, absl::Span<const float> values) { return Tensor::of(shape, values); }
Tensor i64(int64_t value) { return Tensor::scalar(value); }
Tensor flag(bool value) { return Tensor::scalar(value); }

struct Below : OpOf<Below> {
  static constexpr char kName[] = "test.Below";
  static constexpr char kOperands[] = "a, b";
  static absl::StatusOr<Type> infer(const TypeContext& /*context*/) {
    return Type(DType::kBool, {});
  }
};

// Each test gives it a kernel.
struct Probe : OpOf<Probe> {
  static constexpr char kName[] = "test.Probe";
  static constexpr char kOperands[] = "x";
  static absl::StatusOr<Type> infer(const TypeContext& context) { return context.type(0); }
};

absl::StatusOr<std::unique_ptr<Graph>> parse(absl::string_view text) {
  const OpSet ops = builtin_ops().add<Below, Probe>();
  return parse_graph(text, {&ops});
}

class ExecTest : public testing::Test, public SymbolTable {
 public:
  ExecTest() {
    backend.add<Below>([](KernelContext& context) {
      context.set_result(
          0, flag(context.input(0).values<float>()[0] < context.input(1).values<float>()[0]));
      return absl::OkStatus();
    });
  }

  // Adds a function for Call ops to go to.
  void define(absl::string_view text) {
    ASSERT_OK_AND_ASSIGN(const std::shared_ptr<const Graph> graph, parse(text));
    functions[graph->name()] = graph;
  }

  absl::StatusOr<std::shared_ptr<const Graph>> graph_of(absl::string_view name) const override {
    const auto found = functions.find(std::string(name));
    if (found == functions.end()) return error("no ", name);
    return found->second;
  }

  absl::StatusOr<std::shared_ptr<const Code>> compile(const Graph& graph) const {
    return Code::compile(graph, backend, {[&](const std::string& name) -> absl::StatusOr<Callee> {
                           COCO_ASSIGN_OR_RETURN(const auto callee, graph_of(name));
                           COCO_ASSIGN_OR_RETURN(auto code, compile(*callee));
                           return Callee{code, nullptr};
                         }});
  }

  absl::StatusOr<Tensors> run(absl::string_view text, const Tensors& inputs,
                              const RunOptions& options = {}) const {
    COCO_ASSIGN_OR_RETURN(std::unique_ptr<Graph> graph, parse(text));
    COCO_ASSIGN_OR_RETURN(const auto code, compile(*graph));
    graph.reset();  // Code needs no graph.
    COCO_ASSIGN_OR_RETURN(const auto data, code->run({inputs.begin(), inputs.end()}, options));
    Tensors outputs;
    for (const Datum& datum : data) outputs.push_back(datum.tensor());
    return outputs;
  }

  void expect_run(absl::string_view text, const Tensors& inputs, const Tensors& outputs) const {
    ASSERT_OK_AND_ASSIGN(const Tensors found, run(text, inputs));
    EXPECT_EQ(found, outputs) << text;
  }

  Backend backend = *test::tiny_backend();
  std::map<std::string, std::shared_ptr<const Graph>> functions;
};

TEST_F(ExecTest, ChecksItsInputs) {
  constexpr char kText[] = R"(graph g(%a: f32[N], %b: f32[N]) {
    %sum = Add(%a, %b)
    return %sum, %a, %sum
  })";
  const Tensor pair = floats({2}, {1, 2});
  expect_run(kText, {pair, pair}, {floats({2}, {2, 4}), pair, floats({2}, {2, 4})});
  EXPECT_THAT(run(kText, {pair}), FailsWith("input b is missing, expected f32[N]"));
  EXPECT_THAT(run(kText, {pair, pair, pair}), FailsWith("found 3 inputs, expected 2"));
  EXPECT_THAT(run(kText, {i64(1), pair}), FailsWith("input a is i64[], expected f32[N]"));
  EXPECT_THAT(run(kText, {pair, floats({1}, {1})}),
              FailsWith("input b is f32[1], expected f32[N] where N is 2"));
}

TEST_F(ExecTest, FillsInDefaultsAndPassesOptionals) {
  ASSERT_OK_AND_ASSIGN(auto graph,
                       parse("graph g(%a: f32[], %b: optional<f32[]>) { return %a, %b }"));
  graph->set_input_default(0, f32(7));
  ASSERT_OK_AND_ASSIGN(const auto code, compile(*graph));
  ASSERT_OK_AND_ASSIGN(auto outputs, code->run({}));
  EXPECT_EQ(outputs[0].tensor(), f32(7));
  EXPECT_FALSE(outputs[1]);
  ASSERT_OK_AND_ASSIGN(outputs, code->run({Datum(), f32(1)}));
  EXPECT_EQ(outputs[1].tensor(), f32(1));
  EXPECT_THAT(code->run({f32(1), i64(1)}), FailsWith("input b is i64[], expected optional<f32[]>"));
}

TEST_F(ExecTest, ReportsAMissingKernelWhenItCompiles) {
  ASSERT_OK_AND_ASSIGN(const auto graph, parse(R"(graph g(%c: bool[], %x: f32[]) {
    %r = If(%c) block { return %x } block {
      %y = Sqrt(%x) at net:3
      return %y
    }
    return %r
  })"));
  EXPECT_THAT(compile(*graph), FailsWith("net:3: Sqrt %y: the backend has no kernel for it"));
}

TEST_F(ExecTest, RunsACompositeFromPrimitivesUnlessItHasAKernel) {
  constexpr char kText[] = "graph g(%x: f32[]) { %y = HardSwish(%x)\n return %y }";
  const auto giving = [](float value) {
    return [=](KernelContext& context) {
      context.set_result(0, f32(value));
      return absl::OkStatus();
    };
  };
  EXPECT_THAT(run(kText, {f32(3)}), FailsWith("HardSigmoid"));
  backend.add<HardSigmoid>(giving(10));
  expect_run(kText, {f32(3)}, {f32(30)});
  backend.add<HardSwish>(giving(5));
  expect_run(kText, {f32(3)}, {f32(5)});
}

TEST_F(ExecTest, NamesTheOpThatFailsAndWhatRanIt) {
  define("graph add(%a: f32[?], %b: f32[?]) { %s = Add(%a, %b) at inner:2\n return %s }");
  const auto result = run(R"(graph g(%a: f32[?], %b: f32[?]) {
    %r = Call(%a, %b, callee="add", inputs=[f32[?], f32[?]], outputs=[f32[?]]) at outer:5
    return %r
  })",
                          {floats({2}, {1, 2}), floats({3}, {1, 2, 3})});
  EXPECT_THAT(result, FailsWith("inner:2: Add %s: "));
  EXPECT_THAT(result, FailsWith("\n  run by outer:5: Call %r"));
}

TEST_F(ExecTest, HoldsAKernelToTheTypeRule) {
  backend.add<Probe>([](KernelContext& context) {
    context.set_result(0, i64(1));
    return absl::OkStatus();
  });
  EXPECT_THAT(run("graph g(%x: f32[]) { %y = test.Probe(%x)\n return %y }", {f32(1)}),
              FailsWith("the kernel gave i64[] for result 0, expected f32[]"));
}

TEST_F(ExecTest, FreesEachIntermediateAtItsLastUse) {
  const auto owner = std::make_shared<std::string>(4, '\0');
  std::vector<int64_t> alive;  // Earlier results, as each Probe begins.
  backend.add<Probe>([&](KernelContext& context) {
    alive.push_back(owner.use_count() - 1);
    context.set_result(0, *Tensor::borrow(DType::kF32, {}, *owner, owner));
    return absl::OkStatus();
  });
  ASSERT_OK(run(R"(graph g(%x: f32[], %n: i64[]) {
    %unused = test.Probe(%x)
    %a = test.Probe(%x)
    %b = test.Probe(%a)
    %captured = test.Probe(%b)
    %r = Loop(%n, _, %x) block(%i: i64[], %c: bool[], %v: f32[]) {
      %t = test.Probe(%captured)
      %u = Add(%t, %v)
      return %c, %u
    }
    %last = test.Probe(%r)
    return %last
  })",
                {f32(1), i64(2)}));
  EXPECT_EQ(alive, (std::vector<int64_t>{0, 0, 1, 1, 1, 1, 0}));
  EXPECT_EQ(owner.use_count(), 1);
}

TEST_F(ExecTest, IfRunsOneBranch) {
  constexpr char kText[] = R"(graph g(%c: bool[?], %x: f32[], %v: f32[2]) {
    %r = If(%c) block {
      %square = Mul(%x, %x)
      return %square
    } block { return %v }
    return %r
  })";
  const Tensor pair = floats({2}, {1, 2});
  expect_run(kText, {Tensor::of<bool>({1}, {true}), f32(3), pair}, {f32(9)});
  expect_run(kText, {Tensor::of<bool>({1}, {false}), f32(3), pair}, {pair});
  EXPECT_THAT(run(kText, {Tensor::of<bool>({2}, {true, true}), f32(3), pair}),
              FailsWith("If %r: condition is bool[2], expected one bool"));
}

// Doubles x and scans it and the iteration. The block's condition is x < limit.
std::string doubling(absl::string_view operands) {
  return absl::StrCat("graph g(%n: i64[], %go: bool[], %x: f32[], %limit: f32[]) {\n",
                      "%last, %all, %indices = Loop(", operands,
                      R"(, %x) block(%i: i64[], %c: bool[], %v: f32[]) {
      %next = Add(%v, %v)
      %again = test.Below(%next, %limit)
      return %again, %next, %next, %i
    }
    return %last, %all, %indices
  })");
}

TEST_F(ExecTest, LoopHasTheModesOfOnnx) {
  const struct {
    const char* operands;
    int64_t trip_count;
    bool condition;
    int64_t iterations;
  } cases[] = {
      {"%n, %go", 2, true, 2}, {"%n, %go", 9, true, 4},  {"%n, %go", 9, false, 0},
      {"%n, %go", 0, true, 0}, {"%n, %go", -1, true, 0}, {"_, %go", 0, true, 4},
      {"_, %go", 9, false, 0}, {"%n, _", 5, false, 5},
  };
  const float powers[] = {1, 2, 4, 8, 16, 32};
  const int64_t indices[] = {0, 1, 2, 3, 4};
  for (const auto& [operands, trip_count, condition, n] : cases) {
    const auto count = static_cast<size_t>(n);
    expect_run(doubling(operands), {i64(trip_count), flag(condition), f32(1), f32(10)},
               {f32(powers[n]), floats({n}, {powers + 1, count}), test::ints({indices, count})});
  }
}

TEST_F(ExecTest, LoopsNestAndSwapWhatTheyCarry) {
  // (a, b) -> (b, a + b), n * n times.
  expect_run(R"(graph g(%n: i64[], %a0: f32[], %b0: f32[]) {
    %a, %b = Loop(%n, _, %a0, %b0) block(%i: i64[], %c: bool[], %a1: f32[], %b1: f32[]) {
      %a2, %b2 = Loop(%n, _, %a1, %b1) block(%j: i64[], %d: bool[], %a3: f32[], %b3: f32[]) {
        %sum = Add(%a3, %b3)
        return %d, %b3, %sum
      }
      return %c, %a2, %b2
    }
    return %a, %b
  })",
             {i64(3), f32(0), f32(1)}, {f32(34), f32(55)});
}

TEST_F(ExecTest, ACarriedValueMayChangeShapeButAScannedOneMayNot) {
  constexpr char kText[] = R"(graph g(%n: i64[], %x: f32[1], %wide: f32[2]) {
    %last, %all = Loop(%n, _, %x) block(%i: i64[], %c: bool[], %v: f32[?]) {
      %next = Add(%v, %wide)
      return %c, %next, %v
    }
    return %last, %all
  })";
  const Tensor x = floats({1}, {1});
  const Tensor wide = floats({2}, {1, 2});
  expect_run(kText, {i64(1), x, wide}, {floats({2}, {2, 3}), floats({1, 1}, {1})});
  EXPECT_THAT(
      run(kText, {i64(2), x, wide}),
      FailsWith("output 2 of the block is f32[2] in iteration 1, expected f32[1] as before"));
}

TEST_F(ExecTest, StopsAtItsLimits) {
  const Tensors inputs = {i64(100), flag(true), f32(0), f32(1)};
  RunOptions steps;
  steps.max_steps = 301;  // The Loop, and 100 iterations of two ops.
  EXPECT_OK(run(doubling("%n, _"), inputs, steps));
  EXPECT_THAT(run(doubling("_, _"), inputs, steps), FailsWith("its limit of 301 steps"));
  --steps.max_steps;
  EXPECT_EQ(run(doubling("%n, _"), inputs, steps).status().code(),
            absl::StatusCode::kResourceExhausted);

  RunOptions bytes;
  bytes.max_tensor_bytes = 800;
  EXPECT_OK(run(doubling("%n, _"), inputs, bytes));
  bytes.max_tensor_bytes = 799;
  EXPECT_THAT(run(doubling("%n, _"), inputs, bytes), FailsWith("the limit of 799 bytes"));
  bytes.max_tensor_bytes = 3;
  EXPECT_THAT(run(doubling("%n, _"), inputs, bytes), FailsWith("Add %next: f32[] is larger"));
}

TEST(TypeRules, OfIfLoopAndCall) {
  constexpr char kLoop[] = "Loop(%n, %c, %a) block(%i: i64[], %go: bool[], %v: ";
  const std::pair<std::string, const char*> cases[] = {
      {"If(%c) block { return %a } block { return %a }", "f32[N,2]"},
      {"If(%c) block { return %a } block { return %b }", "f32[?,2]"},
      {"If(%c) block { return %a } block { return %s }", "f32[*]"},
      {"If(%c) block { return %a } block { return %n }", "!output 0 of the else branch is i64[]"},
      {"If(%c) block { return %a } block { return %a, %a }", "!has 2 outputs, expected 1"},
      {"If(%n) block { return %a } block { return %a }", "!condition is i64[], expected one bool"},
      {"If(%c) block(%v: f32[]) { return %a } block { return %a }", "!1 argument, expected none"},
      {absl::StrCat(kLoop, "f32[N,2]) { return %go, %v }"), "f32[N,2]"},
      {absl::StrCat(kLoop, "f32[?,2]) { return %go, %b }"), "f32[?,2]"},
      {absl::StrCat(kLoop, "f32[N,2]) { return %go, %b }"), "!is f32[3,2], expected f32[N,2]"},
      {absl::StrCat(kLoop, "f32[3,2]) { return %go, %v }"), "!is f32[N,2], expected f32[3,2]"},
      {absl::StrCat(kLoop, "f32[N,5]) { return %go, %v }"), "!like the block's argument"},
      {absl::StrCat(kLoop, "f32[N,2]) { return %go, %n }"), "!output 1 of the block is i64[]"},
      {absl::StrCat(kLoop, "f32[N,2]) { return %n, %v }"), "!output 0 of the block is i64[]"},
      {absl::StrCat(kLoop, "f32[N,2]) { return %go }"), "!expected at least the condition and 1"},
      {"Loop(%n, _) block(%i: i64[], %go: bool[]) { return %go, %a }", "f32[?,?,2]"},
      {"Loop(%n, _) block(%i: i64[1], %go: bool[]) { return %go, %a }", "!i64[1], expected i64[]"},
      {"Loop(%s, _) block(%i: i64[], %go: bool[]) { return %go, %a }", "!trip_count is f32[]"},
      {"Loop(%n, _) block(%i: i64[]) { return %c, %a }", "!the block has 1 argument"},
      {R"(Call(%b, callee="f", inputs=[f32[N,K]], outputs=[f32[K,N+1,Z]]))", "f32[2,4,?]"},
      {R"(Call(%a, callee="f", inputs=[f32[K,N]], outputs=[f32[N,K]]))", "f32[2,N]"},
      {R"(Call(%b, callee="f", inputs=[optional<f32[K,2]>], outputs=[f32[K]]))", "f32[3]"},
      {R"(Call(%b, callee="f", inputs=[f32[K,K]], outputs=[f32[]]))",
       "!argument 0 of f is f32[3,2]"},
      {R"(Call(%a, %b, callee="f", inputs=[?], outputs=[?]))",
       "!f takes 1 argument, but is given 2"},
  };
  for (const auto& [op, expected] : cases) {
    SCOPED_TRACE(op);
    const auto graph = parse(absl::StrCat(
        "graph g(%c: bool[], %n: i64[], %s: f32[], %a: f32[N,2], %b: f32[3,2]) {\n%r = ", op,
        "\nreturn %r }"));
    if (expected[0] == '!') {
      EXPECT_THAT(graph, FailsWith(expected + 1));
    } else {
      EXPECT_EQ(graph.ok() ? (*graph)->output(0)->type().to_string() : graph.status().ToString(),
                expected);
    }
  }
}

// "%RESULT = Call(%ARGUMENT, ...)", from and to an f32[N].
std::string call(absl::string_view result, absl::string_view callee, absl::string_view argument) {
  return absl::StrCat("%", result, " = Call(%", argument, ", callee=\"", callee,
                      "\", inputs=[f32[N]], outputs=[f32[N]])\n");
}

TEST_F(ExecTest, InliningKeepsTheValuesAndSubstitutesSymbols) {
  define("graph same(%x: f32[N]) { return %x }");
  define("graph square(%x: f32[N]) { %y = Mul(%x, %x)\n return %y }");
  define("graph fourth(%x: f32[N]) {" + call("a", "square", "x") + call("b", "same", "a") +
         call("c", "square", "b") + "return %c }");
  const std::string text = "graph g(%go: bool[], %x: f32[2]) { %r = If(%go) block {" +
                           call("y", "fourth", "x") +
                           "return %y } block { return %x }\n return %r }";
  ASSERT_OK_AND_ASSIGN(const auto graph, parse(text));
  ASSERT_OK(inline_calls(*graph, *this));
  EXPECT_OK(verify(*graph));
  EXPECT_EQ(graph->manager().size(), 3);
  EXPECT_FALSE(absl::StrContains(to_string(*graph), "N")) << to_string(*graph);
  for (const std::string& form : {text, to_string(*graph)}) {
    expect_run(form, {flag(true), floats({2}, {2, 3})}, {floats({2}, {16, 81})});
  }

  ASSERT_OK_AND_ASSIGN(const auto partly, parse(text));
  ASSERT_OK(inline_calls(*partly, *this,
                         {[](const Graph& callee) { return callee.name() != "square"; }}));
  EXPECT_EQ(internal::calls_in(*partly).size(), 2);
}

TEST_F(ExecTest, InliningThatFailsChangesNothing) {
  define("graph add(%a: f32[?], %b: f32[?]) { %s = Add(%a, %b) at inner:2\n return %s }");
  ASSERT_OK_AND_ASSIGN(const auto graph, parse(R"(graph g(%a: f32[2], %b: f32[3]) {
    %good = Call(%a, %a, callee="add", inputs=[f32[?], f32[?]], outputs=[f32[?]])
    %bad = Call(%good, %b, callee="add", inputs=[f32[?], f32[?]], outputs=[f32[?]]) at outer:5
    return %bad
  })"));
  const std::string before = to_string(*graph);
  const absl::Status status = inline_calls(*graph, *this);
  EXPECT_THAT(status, FailsWith("inner:2: Add"));
  EXPECT_THAT(status, FailsWith("called from outer:5"));
  functions.clear();
  EXPECT_THAT(inline_calls(*graph, *this), FailsWith("Call %bad: no add"));
  EXPECT_EQ(to_string(*graph), before);
}

TEST_F(ExecTest, InliningThatWouldExplodeIsRefusedBeforeItStarts) {
  define("graph f40(%x: f32[N]) { return %x }");
  for (int i = 0; i < 40; ++i) {
    const std::string next = absl::StrCat("f", i + 1);
    define(absl::StrCat("graph f", i, "(%x: f32[N]) {", call("a", next, "x"), call("b", next, "a"),
                        "return %b }"));
  }
  EXPECT_THAT(inline_calls(*functions["f0"]->clone(), *this), FailsWith("the limit of 500000 ops"));
}

TEST_F(ExecTest, InlinesALongChainOnASmallStack) {
  constexpr int kLength = 10'000;
  for (int i = 0; i < kLength; ++i) {
    auto graph = std::make_shared<Graph>();
    Builder builder(*graph);
    Value* x = graph->add_input("x", f32(0).type());
    if (i + 1 < kLength)
      x = builder.apply<Call>({x}, {absl::StrCat(i + 1), {x->type()}, {x->type()}});
    graph->add_output("y", builder.apply<Add>({x, graph->input(0)}));
    functions[absl::StrCat(i)] = graph;
  }
  const std::unique_ptr<Graph> graph = functions["0"]->clone();
  test::on_small_stack([&] { ASSERT_OK(inline_calls(*graph, *this)); });
  EXPECT_EQ(graph->manager().size(), kLength);
  expect_run(to_string(*graph), {f32(1)}, {f32(kLength + 1)});
}

}  // namespace
}  // namespace coco
