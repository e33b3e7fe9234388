// Branches and loops, where they need C++ to set up. test/conformance/scripts.py holds their
// results to Python's, and their diagnostics are golden tests.
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "coco/ir/cpu/cpu.h"
#include "coco/ir/graph/printer.h"
#include "coco/ir/ops/builtin_ops.h"
#include "coco/ir/script/script.h"
#include "coco/test/support/small_stack.h"
#include "coco/test/support/status.h"
#include "coco/test/support/types.h"

namespace coco {
namespace {

constexpr absl::string_view kHeader = "def f(x: i64[1], n: int):\n";

UnitOptions with_max_ops(size_t max_ops) {
  UnitOptions options{std::make_shared<Backend>(cpu::backend())};
  options.max_inlined_ops = max_ops;
  return options;
}

// The tensor that f(x, n) gives, as text, or the error.
std::string outcome(const std::string& source, const Tensor& x, int64_t n,
                    const Resolvers& resolvers = {}, size_t max_ops = 100'000) {
  CompilationUnit unit(with_max_ops(max_ops));
  const absl::Status status = define(unit, source, resolvers);
  const absl::StatusOr<StackValue> result =
      status.ok() ? (*unit.find_function("f"))({x, n}) : status;
  return result.ok() ? to_string(result->to_tensor()) : std::string(result.status().message());
}

// The lines, indented by `depth`, with `number` for each '$'.
std::string lines(absl::string_view text, int depth, int number) {
  std::string indented;
  for (const absl::string_view line : absl::StrSplit(text, '\n', absl::SkipEmpty()))
    absl::StrAppend(&indented, std::string(depth, ' '), line, "\n");
  return absl::StrReplaceAll(indented, {{"$", absl::StrCat(number)}});
}

std::string in_a_row(absl::string_view text, int count) {
  std::string source;
  for (int i = 0; i < count; ++i) source += lines(text, 1, i);
  return source;
}

// `head` opens each level, and `tail` ends its body.
std::string nested(absl::string_view head, absl::string_view inner, absl::string_view tail,
                   int depth) {
  std::string source;
  for (int i = 1; i <= depth; ++i) source += lines(head, i, i);
  source += lines(inner, depth + 1, 0);
  for (int i = depth; i >= 1; --i) source += lines(tail, i + 1, i);
  return source;
}

std::string function_of(absl::string_view body) {
  return absl::StrCat(kHeader, body, " return x\n");
}

TEST(ScriptFlowTest, NestedLoopsAreNotCompiledExponentiallyOften) {
  const std::pair<std::string, const char*> cases[] = {
      {nested("g$ = x[:1]\nfor i in range(n):", "x = Concat(x, x)", "g$ = Concat(g$, x)", 40),
       "i64[2]{7, 7}"},
      {nested("d$ = False\nwhile not d$:", "x = Concat(x, x)", "d$ = x[0] > 1", 40),
       "i64[2]{7, 7}"},
      {nested("for i in range(5):", "x = x + 1", "if x > 0: break", 30), "i64[1]{8}"},
      {nested("while True:", "x = x + 1", "if x > 0: return -x", 30), "i64[1]{-8}"},
  };
  for (const auto& [body, expected] : cases)
    EXPECT_EQ(outcome(function_of(body), test::ints({7}), 1), expected) << body;
}

TEST(ScriptFlowTest, LongChainsFitASmallStack) {
  const auto joined = [](absl::string_view piece, int count) {
    return absl::StrReplaceAll(in_a_row(piece, count), {{"\n", ""}});
  };
  const std::pair<std::string, const char*> cases[] = {
      {" if False: pass\n" + in_a_row("elif $ == 9999: x = x + $", 10'000), "i64[1]{10006}"},
      {" x =" + joined("x + $ if $ == 9999 else", 10'000) + " x\n", "i64[1]{10006}"},
      {" if" + joined("$ <", 10'000) + " 10000: x = -x\n", "i64[1]{-7}"},
      {" if" + joined("n == $ or", 1000) + " False: x = -x\n", "i64[1]{-7}"},
      {in_a_row("if n == $: return x + $", 1000), "i64[1]{907}"},
      {" for i in list(range(1000)):\n  if i == n: break\n  x = x + 1\n", "i64[1]{907}"},
  };
  for (const auto& entry : cases) {
    test::on_small_stack([&] {
      EXPECT_EQ(outcome(function_of(entry.first), test::ints({7}), 900), entry.second)
          << entry.first.substr(0, 80);
    });
  }
}

TEST(ScriptFlowTest, UnrollingAndNestingAreLimited) {
  constexpr const char* kTooMuch = "expands past its limit";
  constexpr const char* kTooManyBlocks = "nested more than 64 deep";
  const std::pair<std::string, const char*> cases[] = {
      {" while True: pass\n", kTooMuch},
      {" while True: x = x + x\n", kTooMuch},
      {" for i in range(10 ** 18): pass\n", kTooMuch},
      {" for i in range(10 ** 18):\n  if i < 0: break\n", kTooMuch},
      {" for i in range(2000): x = x + x\n", kTooMuch},
      {" a = []\n while True: a.append(x)\n", kTooMuch},
      {" a = [[0 for i in range(999)] for j in range(999)]\n", kTooMuch},
      {" a = n in range(5000)\n", kTooMuch},
      {" a = [x] * 10 ** 18\n", kTooMuch},
      {" a = list(range(10 ** 18))\n", "more than 1048576 elements"},
      {nested("for i in range(2):", "pass", "", 60), kTooMuch},
      {nested("if n:", "pass", "", 65), kTooManyBlocks},
      {nested("while n:", "pass", "", 65), kTooManyBlocks},
      {" if n: pass\n" + in_a_row("elif n: pass", 64), kTooManyBlocks},
      {nested("if True:", "pass", "", 300), "nesting is too deep"},
  };
  for (const auto& [body, expected] : cases) {
    EXPECT_THAT(outcome(function_of(body), test::ints({7}), 1, {}, /*max_ops=*/1000),
                testing::HasSubstr(expected))
        << body.substr(0, 80);
  }
  EXPECT_EQ(outcome(function_of(nested("if n:", "x = -x", "", 64)), test::ints({7}), 1),
            "i64[1]{-7}");
}

TEST(ScriptFlowTest, AFunctionWithoutTypesTakesAnyRank) {
  const Tensor matrix = Tensor::of<int64_t>({2, 3}, {1, 2, 3, 4, 5, 6});
  const std::pair<const char*, const char*> cases[] = {
      {"return x[..., ::-1, n]", "i64[2]{5, 2}"},
      {"return x[None, n, ..., None, -2:]", "i64[1,1,2]{5, 6}"},
      {"return Reshape(x, x.shape[::-1] + (1,))", "i64[3,2,1]{1, 2, 3, 4, 5, 6}"},
      {"return len(x.shape) * 10 + x.shape[-1]", "i64[]{23}"},
      {"rows, columns = x.shape\n return rows - columns", "i64[]{-1}"},
      {"a, b, c = x.shape\n return a", "Reshape"},
      {"s = 0\n for row in x: s += row[-1]\n return s", "i64[]{9}"},
      {"return Cast(x, to=f32)[0] / len(x)", "f32[3]{0.5, 1.0, 1.5}"},
      {"return x / len(x)", "needs_floats"},
  };
  for (const auto& [body, expected] : cases) {
    EXPECT_THAT(outcome(absl::StrCat("def f(x, n: int):\n ", body), matrix, 1),
                testing::HasSubstr(expected))
        << body;
  }
}

TEST(ScriptFlowTest, NarrowIntegersComputeAsInPython) {
  const Tensor x = Tensor::of<int8_t>({3}, {-128, -1, 127});
  for (const char* type : {"", ": i8[3]"}) {
    const std::string header = absl::StrCat("def f(x", type, ", n: int):\n ");
    EXPECT_EQ(outcome(header + "return x // 3", x, 0), "i8[3]{-43, -1, 42}");
    EXPECT_EQ(outcome(header + "return x < len(range(n))", x, 256), "bool[3]{true, true, true}");
  }
}

TEST(ScriptFlowTest, AResolverComesBeforeABuiltInFunction) {
  Resolvers resolvers;
  resolvers.shared = [](absl::string_view name) -> std::optional<Resolved> {
    if (name == "range") return StackValue::tuple({2, 5});
    return std::nullopt;
  };
  EXPECT_EQ(outcome(function_of(" for k in range: x = x * k\n"), test::ints({7}), 0, resolvers),
            "i64[1]{70}");
}

TEST(ScriptFlowTest, TheTensorsOfALoopCountOnceHoweverOftenItIsCompiled) {
  const std::string source =
      function_of(" while True:\n  x = Concat(x, full([100], 1))\n  if len(x) > n: break\n");
  ScriptOptions options;
  options.max_constant_bytes = 799;
  CompilationUnit unit;
  EXPECT_THAT(define(unit, source, {}, options), test::FailsWith("past their limit"));
  options.max_constant_bytes = 800;
  EXPECT_OK(define(unit, source, {}, options));
}

TEST(ScriptFlowTest, NeedsItsOpsInTheOpSet) {
  const OpSet ops = OpSet().add<Neg>();
  CompilationUnit unit;
  EXPECT_THAT(define(unit, "def f(x, c: bool): return -x if c else x", {}, {"net.py", &ops}),
              test::FailsWith("net.py:1:30: error: this needs the op If"));
  EXPECT_OK(define(unit, "def f(x):\n for i in range(3): x = -x\n return x", {}, {"net.py", &ops}));
}

TEST(ScriptFlowTest, GoesOverSubmodulesAndReadsParametersInBlocks) {
  const UnitOptions options = with_max_ops(1000);
  const Module layers("Layers", options);
  for (const auto& [name, digit] : {std::pair("z", 1), {"a", 2}}) {
    const Module layer("Layer", options);
    ASSERT_OK(layer.add_parameter("digit", test::ints({digit})));
    ASSERT_OK(define(layer, "def forward(self, x): return x * 10 + self.digit"));
    ASSERT_OK(layers.add_module(name, layer));
  }
  const Module net("Net", options);
  ASSERT_OK(net.add_module("layers", layers));
  ASSERT_OK(define(net, R"(
    def forward(self, x: i64[1], n: int):
        for layer in self.layers:
            x = layer(x)
        for _ in range(n):
            x = self.layers[-1](x)
        return x if n > len(self.layers) else x - self.layers[0].digit
  )"));
  ASSERT_OK_AND_ASSIGN(const Method forward, net.method("forward"));
  for (const auto& [n, expected] : {std::pair(0, 711), {3, 712'222}}) {
    ASSERT_OK_AND_ASSIGN(const StackValue result, forward({test::ints({7}), n}));
    EXPECT_EQ(result.to_tensor(), test::ints({expected}));
  }
}

TEST(ScriptFlowTest, UntidyBlocksMeanTheSameAsCleanOnes) {
  const std::string clean = absl::StrCat(kHeader, R"(    for i in range(n):
        if i == 1:
            continue
        elif i == 3: break
        else:
            x = x * 2
    else:
        x = -x
    return x
)");
  for (const std::string& source : {
           clean,
           absl::StrReplaceAll(clean, {{"\n", "\r\n"}}),
           "\xEF\xBB\xBF" + clean,
           absl::StrReplaceAll(clean, {{"    ", "\t"}}),
           absl::StrReplaceAll(clean, {{"\n        ", "\n    \t"}}),
           absl::StrReplaceAll(clean, {{"\n", "  # é\n\n \t\n# ü\n               # deep\n"}}),
           absl::StrReplaceAll(clean, {{":\n", " :\n"}, {" == ", " == \\\n"}}),
           clean.substr(0, clean.size() - 1),
       }) {
    EXPECT_EQ(outcome(source, test::ints({7}), 3), "i64[1]{-28}") << source;
    EXPECT_EQ(outcome(source, test::ints({7}), 9), "i64[1]{28}") << source;
  }
}

}  // namespace
}  // namespace coco
