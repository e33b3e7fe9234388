// The rows of docs/limits.md: at the limit, just past it, and far past it.
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "child.h"
#include "coco/ir/cpu/cpu.h"
#include "coco/ir/graph/builder.h"
#include "coco/ir/onnx/export.h"
#include "coco/ir/onnx/import.h"
#include "coco/ir/passes/passes.h"
#include "coco/ir/script/script.h"
#include "coco/ir/text/parser.h"
#include "coco/test/support/status.h"
#include "files.h"

namespace coco::test {
namespace {

using absl::StrCat;
using testing::HasSubstr;

std::string nest(absl::string_view open, absl::string_view inside, absl::string_view close, int n) {
  return StrCat(repeat(open, n), inside, repeat(close, n));
}
std::string takes(absl::string_view type) { return StrCat("graph(%x: ", type, ") { return %x }"); }
std::string returns(absl::string_view value) {
  return StrCat("def forward(x: f32[1]):\n return ", value, "\n");
}
std::string onnx_input(const std::string& type) {
  return onnx_model(field(11, field(1, "x") + field(2, type)));
}
// Functions that each call the next twice, so that f0 comes to 2^n ops.
std::string doubling_calls(int n, absl::string_view last = "%y = Neg(%x)") {
  const auto function = [](absl::string_view name, absl::string_view body) {
    return StrCat("function ", name, " {\ngraph(%x: f32[1]) {\n", body, "\nreturn %y\n}\n}\n");
  };
  constexpr char kSignature[] = ", callee=\"f$next\", inputs=[f32[1]], outputs=[f32[1]])";
  return StrCat(
      "module M {\n",
      repeat(function("f$this", StrCat("%0 = Call(%x", kSignature, "\n%y = Call(%0", kSignature)),
             n),
      function(StrCat("f", n), last), "}\n");
}

// A file that grows with `n`, which the command accepts up to `most`.
struct FileLimit {
  const char* name;  // Also that of the file.
  const char* arguments;
  int most;
  int far;
  const char* refusal;
  std::string (*make)(int n);
};

// clang-format off
const FileLimit kFileLimits[] = {
    {"rank.coco", "run $", 32, 1'000'000, "expected at most 32",
     [](int n) { return takes(StrCat("f32[", repeat("1,", n), "]")); }},
    {"rank.py", "run $", 32, 50'000, "expected at most 32",
     [](int n) { return returns(StrCat("Reshape(x, full([", n, "], 1))")); }},
    {"rank.onnx", "run $", 32, 1'000'000, "expected at most 32",
     [](int n) { return onnx_input(field(1, field(1, 1) + field(2, repeat(field(1, field(1, 1)), n)))); }},
    {"rank.npy", "run any.coco $", 32, 1'000'000, "expected at most 32",
     [](int n) { return npy_header(repeat("1,", n)) + "abcd"; }},
    {"elements.coco", "verify $", 15, 32, "expected fewer than 2^63 elements",
     [](int n) { return takes(StrCat("f32[", repeat("16,", n), "]")); }},
    {"dimension_text.coco", "verify $", 510, 1'000'000, "more than 512 characters",
     [](int n) { return takes(StrCat("f32[", repeat("N", n), "+1]")); }},
    {"dimension_nesting.coco", "verify $", 199, 1'000'000, "at most 200 levels",
     [](int n) { return takes(StrCat("f32[", nest("(", "N", ")", n), "]")); }},
    {"type_nesting.coco", "print $", 200, 1'000'000, "at most 200 levels",
     [](int n) { return takes(nest("sequence<", "f32[]", ">", n)); }},
    {"list_nesting.coco", "print $", 200, 1'000'000, "at most 200 levels",
     [](int n) { return StrCat("graph() { a.B(c=", nest("[", "", "]", n), ") }"); }},
    {"tuple_nesting.coco", "print $", 200, 1'000'000, "at most 200 levels",
     [](int n) { return StrCat("module M { attribute a = ", nest("(", "", ")", n), " }"); }},
    {"blocks.coco", "run $", 64, 100'000, "nested more than 64 deep",
     [](int n) {
       return StrCat("graph(%c: bool[]) {\n",
                     nest("%y = If(%c) block { return %c } block {\n", "%y = Not(%c)\n", "return %y\n}\n", n),
                     "return %y\n}");
     }},
    {"submodules.coco", "print $", 100, 100'000, "nested more than 100 deep",
     [](int n) { return StrCat("module M {\n", nest("module m: M {\n", "", "}\n", n), "}"); }},
    {"inlining.coco", "opt $ --method f0 --passes inline -o out.coco", 17, 100, "limit of 500000 ops",
     [](int n) { return doubling_calls(n); }},
    {"wide_inlining.coco", "opt $ --method f0 --passes inline -o out.coco", 8, 17, "limit of 500000 ops",
     [](int n) { return doubling_calls(n, StrCat("%y = Max(", repeat("%x,", 8000), ")")); }},
    {"expression.py", "verify $", 199, 1'000'000, "at most 200 levels",
     [](int n) { return returns(nest("(", "x", ")", n)); }},
    {"templates.py", "verify $", 199, 10'000, "at most 200 levels",
     [](int n) {
       return StrCat(returns("t0(x, k=1)"), repeat("def t$this(x, *, k): return t$next(x, k=k)\n", n - 1),
                     "def t", n - 1, "(x, *, k): return x");
     }},
    {"list_depth.py", "verify $", 32, 150, "nested more than 32 deep",
     [](int n) { return returns(nest("[", "1", "]", n)); }},
    {"list_size.py", "verify $", 1 << 20, 1 << 21, "more than 1048576 elements",
     [](int n) { return returns(StrCat("[", repeat("1,", n), "]")); }},
    {"split.py", "verify $", 65536, 2'000'000'000, "expected 1 to 65536",
     [](int n) { return returns(StrCat("Split(full([", n, ",0], 1), num_outputs=", n, ")[0]")); }},
    {"list_operand.py", "run $", 65536, 50'000'000, "a list of at most 65536",
     [](int n) { return returns(StrCat("SequenceLength(SplitToSequence(full([0], 1), full([", n, "], 0, i32)))")); }},
    {"pieces.py", "run $", 1 << 20, 2'000'000'000, "expected at most 1048576",
     [](int n) { return returns(StrCat("SequenceLength(SplitToSequence(full([", n, ",0], 1)))")); }},
    {"types.onnx", "verify $", 16, 10'000, "nested more than 16 deep",
     [](int n) {
       std::string type = field(1, field(1, 1));
       for (int i = 0; i < n; ++i) type = field(4, field(1, type));
       return onnx_input(type);
     }},
    {"subgraphs.onnx", "verify $", 64, 5'000, "nested more than 64 deep",
     [](int n) {
       std::string graph = field(2, "g");
       for (int i = 0; i < n; ++i) {
         graph = field(1, field(4, "Op") + field(7, "f") + field(5, field(1, "g") + field(20, 5) + field(6, graph)));
       }
       return onnx_model(graph);
     }},
};
// clang-format on

class LimitOfAFile : public testing::TestWithParam<size_t> {};

TEST_P(LimitOfAFile, Holds) {
  const FileLimit& limit = kFileLimits[GetParam()];
  const auto at = [&](int n) { return try_file(limit.name, limit.make(n), limit.arguments); };
  EXPECT_EQ(at(limit.most), "OK");
  EXPECT_THAT(at(limit.most + 1), HasSubstr(limit.refusal));
  EXPECT_THAT(at(limit.far), HasSubstr(limit.refusal));
}

INSTANTIATE_TEST_SUITE_P(Limits, LimitOfAFile, testing::Range(size_t{0}, std::size(kFileLimits)),
                         [](const auto& info) {
                           std::string name = kFileLimits[info.param].name;
                           return name.replace(name.find('.'), 1, "_");
                         });

// The same for a limit that only C++ reaches.
void expect_limit(int64_t most, int64_t far, const char* refusal,
                  absl::FunctionRef<absl::Status(int64_t)> attempt) {
  EXPECT_EQ(in_child([&] { return attempt(most); }), "OK");
  EXPECT_THAT(in_child([&] { return attempt(most + 1); }), HasSubstr(refusal));
  EXPECT_THAT(in_child([&] { return attempt(far); }), HasSubstr(refusal));
}

absl::Status run(absl::string_view text, const RunOptions& options) {
  COCO_ASSIGN_OR_RETURN(const auto graph, parse_graph(text));
  COCO_ASSIGN_OR_RETURN(const auto code, Code::compile(*graph, cpu::backend()));
  return code->run({}, options).status();
}

std::string zeros(int64_t count) {
  return StrCat("graph() {\n%n = Constant(value=i64[1]{", count,
                "})\n%y = ConstantOfShape(%n)\nreturn %y\n}");
}

TEST(Limits, BytesOfATensorInARun) {
  RunOptions options;
  options.max_tensor_bytes = 4000;
  expect_limit(1000, int64_t{1} << 50, "limit of 4000 bytes",
               [&](int64_t n) { return run(zeros(n), options); });
}

TEST(Limits, StepsOfARun) {
  RunOptions options;
  options.max_steps = 1002;  // With the Constant and the Loop itself.
  expect_limit(1000, int64_t{1} << 62, "limit of 1002 steps", [&](int64_t n) {
    return run(
        StrCat("graph() {\n%n = Constant(value=i64[]{", n, "})\n",
               "%y = Loop(%n, _) block(%i: i64[], %go: bool[]) { return %go, %i }\nreturn %y\n}"),
        options);
  });
}

// Fails unless every output becomes a constant.
absl::Status fold(absl::string_view text) {
  COCO_ASSIGN_OR_RETURN(const auto graph, parse_graph(text));
  const PassOptions options{std::make_shared<Backend>(cpu::backend())};
  COCO_RETURN_IF_ERROR(builtin_passes().run(*graph, "default", options).status());
  for (size_t i = 0; i < graph->num_outputs(); ++i) {
    if (!constant_of(graph->output(i))) return error("not folded");
  }
  return absl::OkStatus();
}

TEST(Limits, GrowthByFoldingOneOp) {
  // The 8 bytes of the shape go away.
  expect_limit(((1 << 20) + 8) / 4, int64_t{1} << 50, "not folded",
               [](int64_t n) { return fold(zeros(n)); });
}

TEST(Limits, GrowthByFoldingInOneRun) {
  expect_limit(64, 10'000, "not folded", [](int64_t n) {
    const int count = static_cast<int>(n);
    return fold(StrCat("graph() {\n%n = Constant(value=i64[1]{262144})\n",
                       repeat("%$this = ConstantOfShape(%n, value=f32[1]{$this})\n", count),
                       "return ", repeat("%$next, ", count - 1), "%0\n}"));
  });
}

TEST(Limits, StepsOfFoldingOneOp) {
  expect_limit(256, 1000, "not folded", [](int64_t n) {
    return fold(
        StrCat("graph() {\n%n = Constant(value=i64[2]{256, ", n, "})\n",
               "%a = ConstantOfShape(%n)\n%b = Transpose(%a)\n%y = MatMul(%a, %b)\nreturn %y\n}"));
  });
}

TEST(Limits, BytesOfAScriptsTensors) {
  ScriptOptions options;
  options.max_constant_bytes = 3000;
  expect_limit(1000, int64_t{1} << 50, "limit of 3000 bytes", [&](int64_t n) {
    CompilationUnit unit;
    return define(unit, StrCat("def f(): return full([", n, "], 1, u8), random([", n, "], 1, f16)"),
                  {}, options);
  });
}

TEST(Limits, NodesOfOnnxFunctions) {
  OnnxImportOptions options;
  options.max_function_nodes = 1000;  // The function itself counts as one.
  expect_limit(999, 600'000, "limit of 1000 nodes", [&](int64_t n) {
    const std::string function =
        field(1, "F") + field(10, "f") + field(9, field(1, "f") + field(2, 1)) +
        repeat(field(7, field(4, "Op") + field(7, "f")), static_cast<int>(n));
    return parse_onnx(onnx_model(field(1, field(4, "F") + field(7, "f"))) + field(25, function),
                      options)
        .status();
  });
}

TEST(Limits, BytesOfAnOnnxFileInMemory) {
  const auto serialize = [](int64_t n,
                            const OnnxExportOptions& options) -> absl::StatusOr<std::string> {
    Graph graph;
    COCO_ASSIGN_OR_RETURN(const Tensor weights, Tensor::zeros(DType::kU8, {n}));
    graph.add_output("y", Builder(graph).constant(weights));
    return serialize_onnx(graph, options);
  };
  OnnxExportOptions options;
  options.max_file_bytes = serialize(1000, {})->size();
  expect_limit(1000, 1 << 26, "expected at most",
               [&](int64_t n) { return serialize(n, options).status(); });
}

TEST(Limits, ProducersFollowedForAShape) {
  // The last is the Shape.
  expect_limit(95, 10'000, "unknown", [](int64_t n) -> absl::Status {
    COCO_ASSIGN_OR_RETURN(
        const auto graph,
        parse_graph(StrCat("graph(%x: f32[2,3]) {\n%0 = Shape(%x)\n",
                           repeat("%$next = Identity(%$this)\n", static_cast<int>(n)),
                           "%y = ConstantOfShape(%", n, ")\nreturn %y\n}")));
    return graph->output(0)->type().is_static() ? absl::OkStatus() : error("unknown");
  });
}

TEST(Limits, PlacesOfALocation) {
  expect_limit(32, 100'000, "kept 32", [](int64_t n) -> absl::Status {
    COCO_ASSIGN_OR_RETURN(const auto graph,
                          parse_graph(StrCat("graph() { a.B() at first",
                                             repeat(", p$this", static_cast<int>(n) - 1), " }")));
    const size_t kept = graph->body()->front()->location().places().size();
    return static_cast<int64_t>(kept) == n ? absl::OkStatus() : error("kept ", kept);
  });
}

// It is defined as itself with one level less, and at last as its operand.
struct Countdown : OpOf<Countdown> {
  static constexpr char kName[] = "test.Countdown";
  static constexpr char kOperands[] = "x";
  static constexpr Traits kTraits = kPure;
  struct Attributes {
    int64_t levels = 1;
    COCO_ATTRIBUTES(levels);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context) { return context.type(0); }
  static std::vector<Value*> expand(Builder& builder, Operands operands,
                                    const Attributes& attributes) {
    if (attributes.levels == 1) return {operands[0]};
    return {builder.apply<Countdown>(operands, {attributes.levels - 1})};
  }
};

std::unique_ptr<Graph> countdown(int64_t levels) {
  auto graph = std::make_unique<Graph>();
  Value* x = graph->add_input("x", Type(DType::kF32, {}));
  graph->add_output("y", Builder(*graph).apply<Countdown>({x}, {levels}));
  return graph;
}

TEST(Limits, DefinitionsOfCompositeOps) {
  expect_limit(16, int64_t{1} << 60, "nested more than 16 deep",
               [](int64_t n) { return Code::compile(*countdown(n), Backend()).status(); });
}

TEST(Limits, RewritesOfOneOp) {
  const auto lower = [](const Countdown* op, Rewriter& rewriter) {
    const int64_t levels = op->attributes().levels;
    if (levels == 0) return rewriter.decline("it is done");
    return rewriter.replace_with(rewriter.apply<Countdown>({op->operand(0)}, {levels - 1}));
  };
  expect_limit(127, int64_t{1} << 60, "rewritten 128 times over", [&](int64_t n) {
    PassContext context;
    return apply_rules(*countdown(n), {Rule::of("lower", Contract::kExact, +lower)}, context);
  });
}

TEST(Limits, RoundsOfAPipeline) {
  expect_limit(63, int64_t{1} << 60, "after 64 rounds", [](int64_t n) {
    PassManager passes;
    passes.add({"busy", [&n](Graph& /*graph*/, PassContext& context) {
                  if (n-- > 0) ++context.tally("busy").changes;
                  return absl::OkStatus();
                }});
    return passes.add_pipeline("all", {"busy"}, /*repeats=*/true)
        .run(*countdown(1), "all")
        .status();
  });
}

}  // namespace
}  // namespace coco::test
