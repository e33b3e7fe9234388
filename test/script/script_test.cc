// What needs C++ to set up. The diagnostics of a script that stands alone are golden tests.
#include "coco/ir/script/script.h"

#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "coco/ir/cpu/cpu.h"
#include "coco/ir/graph/printer.h"
#include "coco/test/support/small_stack.h"
#include "coco/test/support/status.h"
#include "coco/test/support/types.h"

namespace coco {
namespace {

using test::FailsWith;

UnitOptions on_cpu() { return {std::make_shared<Backend>(cpu::backend())}; }

Tensor floats(const std::vector<float>& values) {
  return Tensor::of<float>({static_cast<int64_t>(values.size())}, values);
}

// A result as text, or the error.
std::string text_of(const absl::StatusOr<StackValue>& result) {
  if (!result.ok()) return std::string(result.status().message());
  if (result->kind() == StackValue::Kind::kTensor) return to_string(result->to_tensor());
  if (result->kind() != StackValue::Kind::kTuple) return result->describe();
  std::string text;
  for (const StackValue& element : result->to_tuple()) text += text_of(element) + ";";
  return text;
}

class ScriptTest : public testing::Test {
 protected:
  std::string call(absl::string_view name, const Stack& arguments, const Keywords& keywords = {}) {
    const auto function = unit_.get_function(name);
    return text_of(function.ok() ? (**function)(arguments, keywords) : function.status());
  }

  CompilationUnit unit_{on_cpu()};
};

TEST_F(ScriptTest, ComputesAsPythonDoes) {
  const std::pair<const char*, const char*> cases[] = {
      {"1 - x * 2 - 1", "f32[3]{-2.0, 4.0, -6.0}"},
      {"-x ** 2", "f32[3]{-1.0, -4.0, -9.0}"},
      {"x + 2 ** 3 ** 0 + 7 // -2 + -7 % 4", "f32[3]{0.0, -3.0, 2.0}"},
      {"(x + 1) / 2", "f32[3]{1.0, -0.5, 2.0}"},
      {"x @ x", "f32[]{14.0}"},
      {"(x > 0) & (x != 3)", "bool[3]{true, false, false}"},
      {"~(x <= 1) | (x == -2)", "bool[3]{false, true, true}"},
      {"x + [10, 20, 30.5]", "f32[3]{11.0, 18.0, 33.5}"},
      {"Clip(x, 0, max=2)", "f32[3]{1.0, 0.0, 2.0}"},
      {"Where(x < 0, 0, x)", "f32[3]{1.0, 0.0, 3.0}"},
      {"Reshape(x, [1, -1])", "f32[1,3]{1.0, -2.0, 3.0}"},
      {"Pad(x, [1, 0], 9)", "f32[4]{9.0, 1.0, -2.0, 3.0}"},
      {"Concat([x, full([1], 7.0)], axis=0)", "f32[4]{1.0, -2.0, 3.0, 7.0}"},
      {"Cast(x, to=i8) * tensor([1, 2, 3], i8)", "i8[3]{1, -4, 9}"},
      {"(x, coco.ReLU(x))[-1], 3", "f32[3]{1.0, 0.0, 3.0};i64[]{3};"},
  };
  for (const char* annotation : {"", ": f32[N]"}) {
    for (const auto& [expression, expected] : cases) {
      unit_.drop_all_functions();
      EXPECT_OK(define(unit_, absl::StrCat("def f(x", annotation, "): return ", expression)));
      EXPECT_EQ(call("f", {floats({1, -2, 3})}), expected) << expression << annotation;
    }
  }
}

TEST_F(ScriptTest, ALiteralNeverChangesItsValueToSuitAnUnknownType) {
  ASSERT_OK(define(unit_, "def next(x): return x + 1\ndef half(x): return x * 0.5"));
  EXPECT_EQ(call("next", {test::ints({4})}), "i64[1]{5}");
  EXPECT_THAT(call("half", {test::ints({4})}), testing::HasSubstr("Mul"));
}

TEST_F(ScriptTest, DefinitionsCallEachOtherInAnyOrder) {
  ASSERT_OK(define(unit_, R"(
    def top(b):
        a = foo(b)
        return bar(*a)

    def bar(p, q, scale: float = 10):
        """Combines two.

        Scaled."""
        p, (q,) = q, [p]
        p -= q
        return p * scale

    def foo(b):
        return b, b * b
  )"));
  EXPECT_EQ(call("top", {floats({3})}), "f32[1]{60.0}");
  EXPECT_EQ(call("bar", {floats({1})}, {{"scale", 2}, {"q", floats({5})}}), "f32[1]{8.0}");
  EXPECT_EQ(unit_.find_function("bar")->doc_string(), "Combines two.\n\nScaled.");
  EXPECT_EQ(unit_.find_function("bar")->location().to_string(), "<script>:6:9");
}

TEST_F(ScriptTest, AnnotatedNumbersComeBackAsNumbers) {
  ASSERT_OK(
      define(unit_, "def f(a: int, b: float) -> tuple[int, float, bool]: return a * 2, b, a > 1"));
  EXPECT_EQ(call("f", {4, 0.5}), "8;0.5;True;");
}

TEST_F(ScriptTest, EachDefinitionMayHaveItsOwnResolver) {
  CompilationUnit library(on_cpu());
  ASSERT_OK(define(library, "def twice(x): return x + x"));
  Resolvers resolvers;
  resolvers.shared = [&](absl::string_view name) -> std::optional<Resolved> {
    if (name == "k") return StackValue(10.0);
    if (name == "double") return library.find_function("twice");
    return std::nullopt;
  };
  resolvers.by_definition["g"] = [](absl::string_view name) -> std::optional<Resolved> {
    if (name == "k") return StackValue(floats({100}));
    return std::nullopt;
  };
  ASSERT_OK(
      define(unit_, "def f(x): return double(x) + k\ndef g(x): return double(x) + k", resolvers));
  library.drop_all_functions();
  EXPECT_EQ(call("f", {floats({1})}), "f32[1]{12.0}");
  EXPECT_EQ(call("g", {floats({1})}), "f32[1]{102.0}");
}

struct Scale : OpOf<Scale> {
  static constexpr char kName[] = "acme.nn.Scale";
  static constexpr char kOperands[] = "x";
  struct Attributes {
    float factor = 1;
    COCO_ATTRIBUTES(factor);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context) { return context.type(0); }
};

TEST_F(ScriptTest, NamesUsersOps) {
  const OpSet ops = OpSet().add<Scale>();
  const ScriptOptions options{"net.py", &ops};
  ASSERT_OK(define(unit_, "def f(x: f32[2]): return acme.nn.Scale(x, factor=2)", {}, options));
  EXPECT_THAT(to_string(**unit_.graph_of("f")),
              testing::HasSubstr("acme.nn.Scale(%x, factor=2.0) : f32[2]"));
  EXPECT_THAT(
      define(unit_, "def g(x): return acme.nn.Scael(x)", {}, options),
      FailsWith("net.py:1:26: error: unknown op 'acme.nn.Scael'; did you mean 'acme.nn.Scale'?"));
  EXPECT_THAT(define(unit_, "def g(x): return x + x", {}, options),
              FailsWith("this needs the op Add, which is not in the op set"));
}

TEST_F(ScriptTest, AFailedBatchIsUndone) {
  ASSERT_OK(define(unit_, "def old(x): return x"));
  EXPECT_THAT(define(unit_, "def a(x): return x\ndef b(x): return nope(a(x))"),
              FailsWith("unknown name 'nope'"));
  EXPECT_THAT(define(unit_, "def a(x): return x\ndef old(x): return x"),
              FailsWith("<script>:2:5: error: old is already defined in the unit"));
  EXPECT_EQ(unit_.functions().size(), 1);
  ASSERT_OK(define(unit_, "def a(x): return x\ndef b(x): return old(a(x))"));
  EXPECT_EQ(call("b", {floats({1})}), "f32[1]{1.0}");
}

Module net_with_a_block() {
  const Module block("Block", on_cpu());
  EXPECT_OK(block.add_parameter("weight", floats({2})));
  EXPECT_OK(define(block, "def forward(self, x, bias=0.0): return x * self.weight + bias"));
  Module net("Net", on_cpu());
  EXPECT_OK(net.add_module("block", block));
  EXPECT_OK(net.add_parameter("shift", floats({1})));
  return net;
}

TEST(ScriptModuleTest, ReachesParametersSubmodulesAndMethods) {
  const Module net = net_with_a_block();
  ASSERT_OK(define(net, R"(
    def forward(self, x):
        return self.helper(y=self.block(x, bias=self.shift)) + helper(self.block.weight)
    def helper(self, y):
        return self.block.forward(y)
    def helper(x):
        return x * 100
  )"));
  ASSERT_OK_AND_ASSIGN(const Method forward, net.method("forward"));
  EXPECT_EQ(text_of(forward({floats({3})})), "f32[1]{214.0}");
  ASSERT_OK(net.set_parameter("block.weight", floats({1})));
  EXPECT_EQ(text_of(forward({floats({3})})), "f32[1]{104.0}");
}

TEST(ScriptModuleTest, RefusesWhatTheModuleLacks) {
  const Module net = net_with_a_block();
  const std::pair<const char*, const char*> cases[] = {
      {"def f(self, x): return self.shfit",
       "1:29: error: Net has no parameter, submodule or method 'shfit'; did you mean 'shift'?"},
      {"def f(self, x): return g(x)\ndef g(self, x): return x",
       "unknown name 'g'; did you mean 'self.g'?"},
      {"def f(self, x): return self.block(x, x, x)", "too many arguments for block.forward"},
      {"def f(self, x): return self(x)", "Net has no method 'forward'"},
      {"def f(self, x): return ReLU(self)", "operand 'x' of ReLU is a module"},
      {"def shift(self): pass", "shift is already defined in the module"},
      {"def free(x): return x\ndef f(self, x: i64[1]): return self.block(x)",
       "2:37: note: called from here"},
  };
  for (const auto& [source, expected] : cases)
    EXPECT_THAT(define(net, source), FailsWith(expected));
  EXPECT_TRUE(net.unit().functions().empty());
}

TEST_F(ScriptTest, TenThousandDefinitionsInAChainFitASmallStack) {
  for (const char* first_type : {"", ": f32[1]"}) {
    std::string source;
    for (int i = 0; i < 10'000; ++i) {
      absl::StrAppend(&source, "def f", i, "(x", i == 0 ? first_type : "", "): return f", i + 1,
                      "(x) + 1.0\n");
    }
    source += "def f10000(x): return x";
    test::on_small_stack([&] {
      ASSERT_OK(define(unit_, source));
      size_t ops = 0;
      for (const auto& function : unit_.functions())
        ops += (*unit_.graph_of(function->name()))->manager().size();
      EXPECT_LE(ops, 5 * 10'000);  // Inlining each into its caller would give 100 million.
      EXPECT_EQ(call("f0", {floats({0})}), "f32[1]{10000.0}");
      unit_.drop_all_functions();
    });
  }
}

TEST_F(ScriptTest, RefusesWhatWouldExhaustTheStackOrTheMemory) {
  const auto repeat = [](absl::string_view text, int count) {
    std::string repeated;
    for (int i = 0; i < count; ++i) {
      repeated +=
          absl::StrReplaceAll(text, {{"$this", absl::StrCat(i)}, {"$next", absl::StrCat(i + 1)}});
    }
    return repeated;
  };
  const std::string head = "def f(x: f32[1]):\n return ";
  const std::pair<std::string, const char*> cases[] = {
      {head + repeat("(", 100'000), "nesting is too deep"},
      {head + repeat("ReLU(", 100'000), "nesting is too deep"},
      {head + repeat("-", 100'000) + "x", "nesting is too deep"},
      {head + repeat("x ** ", 100'000) + "x", "nesting is too deep"},
      {head + "x" + repeat(".y", 100'000), "nesting is too deep"},
      {head + "t0(x, k=1)\n" + repeat("def t$this(x, *, k): return t$next(x, k=k)\n", 1000),
       "nesting is too deep"},
      {head + "t0(x, k=1)\n" +
           repeat("def t$this(x, *, k): return t$next(t$next(x, k=k), k=k)\n", 40) +
           "def t40(x, *, k): return x",
       "expands past its limit"},
      {head + "g0(x)\n" + repeat("def g$this(x): return g$next(g$next(x))\n", 40) +
           "def g40(x): return x",
       "inlining would give more than the limit"},
      {"def f(a):\n" + repeat(" a = (a,)\n", 100), "nested more than 32 deep"},
      {"def f(a):\n" + repeat(" a = (a, a)\n", 30), "expands past its limit"},
      {"def f(a):\n a = [a]\n" + repeat(" a = [*a, *a]\n", 30), "expands past its limit"},
  };
  UnitOptions options;
  options.max_inlined_ops = 10'000;
  CompilationUnit unit(options);
  for (const auto& [source, expected] : cases) {
    EXPECT_THAT(define(unit, source), FailsWith(expected)) << source.substr(0, 80);
  }
  EXPECT_OK(define(unit, head + repeat("x + ", 5'000) + "x"));
}

TEST_F(ScriptTest, UntidyFilesMeanTheSameAsCleanOnes) {
  const std::string clean =
      "def größe(x: f32[2]):\n    \"\"\"One.\n    Two.\"\"\"\n    y = ReLU(x)\n    return y\n";
  const auto meaning = [](const std::string& source) {
    CompilationUnit unit;
    EXPECT_OK(define(unit, source)) << source;
    if (unit.functions().empty()) return std::string();
    const std::unique_ptr<Graph> graph = (*unit.graph_of("größe"))->clone();
    for (Op* op : graph->manager()) op->set_location({});
    return to_string(*graph) + unit.functions()[0]->doc_string();
  };
  for (const std::string& untidy : {
           absl::StrReplaceAll(clean, {{"\n", "\r\n"}}),
           "\xEF\xBB\xBF" + clean,
           absl::StrReplaceAll(clean, {{"    ", "\t"}}),
           absl::StrReplaceAll(clean, {{"\n", "  \n"}}),
           "\n\n" + absl::StrReplaceAll(clean, {{")\n", ")  # é\n\n \t\n# ü\n"}}),
           clean.substr(0, clean.size() - 1),
       }) {
    EXPECT_EQ(meaning(untidy), meaning(clean));
  }
}

}  // namespace
}  // namespace coco
