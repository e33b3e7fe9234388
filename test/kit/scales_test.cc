// The scales of inputs and outputs outlive each step that makes new ones, or the step fails.
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "coco/ir/compare/diff.h"
#include "coco/ir/cpu/cpu.h"
#include "coco/ir/edit/copy.h"
#include "coco/ir/edit/outline.h"
#include "coco/ir/edit/ports.h"
#include "coco/ir/graph/expansion.h"
#include "coco/ir/ir.h"
#include "coco/ir/lower/layout.h"
#include "coco/ir/lower/lower.h"
#include "coco/ir/onnx/export.h"
#include "coco/ir/onnx/import.h"
#include "coco/ir/ops/quantization_notes.h"
#include "coco/ir/passes/passes.h"
#include "coco/ir/tflite/export.h"
#include "coco/ir/tflite/target.h"
#include "coco/test/support/parsed.h"
#include "coco/test/support/status.h"

namespace coco::test {
namespace {

constexpr QuantizationParams kScaleA{0.5, 3};
constexpr QuantizationParams kScaleB{0.25, -7};
using OutputScales = std::vector<std::optional<QuantizationParams>>;

// In the text, @A and @B stand for notes of those scales.
std::unique_ptr<Graph> with_scales(absl::string_view text) {
  return parsed(absl::StrReplaceAll(text, {{"@A", R"(meta {"coco.quantization": "0.5,3"})"},
                                           {"@B", R"(meta {"coco.quantization": "0.25,-7"})"}}));
}

OutputScales output_scales(const Graph& graph) {
  OutputScales scales;
  for (const Value* output : graph.body()->outputs()) scales.push_back(noted_quantization(output));
  return scales;
}

TEST(Scales, OutliveAnIfWhoseBranchHasOthers) {
  for (const char* branch :
       {"%a @B = Abs(%x)\n%b @A = Neg(%x)\nreturn %a, %b", "%a = Abs(%x)\nreturn %a, %a"}) {
    const auto graph = with_scales(absl::StrCat(
        "graph(%x: i8[2]) { %c = Constant(value=bool[]{true})\n%y @A, %z @B = If(%c) block {\n",
        branch, "\n} block { return %x, %x }\nreturn %y, %z }"));
    PassOptions options;
    options.accepts = [](const Op* op) { return !isa<Identity>(op); };
    ASSERT_OK(builtin_passes().run(*graph, "default", options));
    EXPECT_TRUE(isa<If>(graph->output(0)->producer())) << branch;
    ASSERT_OK(builtin_passes().run(*graph, "default"));
    EXPECT_FALSE(isa<If>(graph->output(0)->producer())) << branch;
    EXPECT_EQ(output_scales(*graph), (OutputScales{kScaleA, kScaleB})) << branch;
  }
}

struct GivesItsOperand : OpOf<GivesItsOperand> {
  static constexpr char kName[] = "test.GivesItsOperand";
  static constexpr char kOperands[] = "x";
  static absl::StatusOr<Type> infer(const TypeContext& context) { return context.type(0); }
  static std::vector<Value*> expand(Builder& /*builder*/, Operands operands) {
    return {operands[0]};
  }
};

TEST(Scales, OutliveADefinitionThatGivesItsOperand) {
  const auto graph = with_scales("graph(%x @A: i8[2]) { %0 = Abs(%x)\nreturn %x, %0 }");
  for (Value* operand : {graph->output(0), graph->output(1)}) {
    Value* result = Builder(*graph).apply<GivesItsOperand>({operand});
    note_quantization(result, kScaleB);
    graph->body()->add_output(result);
  }
  ASSERT_OK(expand_composites(*graph, isa<GivesItsOperand>));
  EXPECT_EQ(output_scales(*graph), (OutputScales{kScaleA, std::nullopt, kScaleB, kScaleB}));
}

TEST(Scales, OfAnInputThatIsAnOutputOutliveLayoutAndFreezing) {
  const auto graph = with_scales(
      "graph(%x @A: i8[1,2,3,4], %w @B: i8[2] = i8[2]{1, 2}) { return y = %x, z = %w }");
  ASSERT_OK(move_channels_last(*graph, "x"));
  ASSERT_EQ(freeze_input_defaults(*graph), 1);
  EXPECT_EQ(output_scales(*graph), (OutputScales{kScaleA, kScaleB}));
}

TEST(Scales, OfOutputsThatOnnxMustCopyAreSaved) {
  const auto graph =
      with_scales("graph(%x @A: i8[2]) { %a @B = Abs(%x)\nreturn y = %x, a = %a, b = %a }");
  ASSERT_OK_AND_ASSIGN(const std::string bytes, serialize_onnx(*graph));
  ASSERT_OK_AND_ASSIGN(const Module module, parse_onnx(bytes));
  ASSERT_OK_AND_ASSIGN(const auto loaded, module.freeze("forward"));
  EXPECT_EQ(output_scales(*loaded), (OutputScales{kScaleA, kScaleB, kScaleB}));
}

// Ops state both scales: A for %q, and B for %r.
constexpr char kStatedScales[] = R"(graph(%x: f32[2]) {
  %s = Constant(value=f32[]{0.5})
  %p = Constant(value=i8[]{3})
  %q = QuantizeLinear(%x, %s, %p)
  %r = IntegerReLU(%q, input_scale=0.5, input_zero_point=3, output_scale=0.25, output_zero_point=-7)
  %y = Abs(%r)
  return y = %y
})";

TEST(Scales, ThatOpsStateAreNotedAtACut) {
  const auto graph = parsed(kStatedScales);
  ASSERT_OK_AND_ASSIGN(const auto part, extract_subgraph(*graph, {"q"}, {"r"}));
  ASSERT_OK_AND_ASSIGN(const Outlined outlined,
                       outline(*graph, {graph->body()->back()->prev()}, "f"));
  for (const Graph* made : {part.get(), outlined.function.get()}) {
    EXPECT_EQ(noted_quantization(made->input(0)), kScaleA);
    EXPECT_EQ(noted_quantization(made->output(0)), kScaleB);
  }
}

TEST(Scales, AreKnownAfterASplitOrAProductAndBeforeAReader) {
  const auto graph = with_scales(R"(graph(%x @A: i8[2,2]) {
    %a, %b = Split(%x, num_outputs=2)
    %s = Constant(value=f32[]{0.25})
    %p = Constant(value=i8[]{-7})
    %one = Constant(value=f32[]{1})
    %product = QLinearMatMul(%x, %one, %p, %x, %one, %p, %s, %p)
    %joined = Concat(%product, %product, axis=0)
    %real = DequantizeLinear(%joined, %s, %p)
    return %real
  })");
  ASSERT_OK_AND_ASSIGN(const auto part, extract_subgraph(*graph, {}, {"b", "product", "joined"}));
  EXPECT_EQ(output_scales(*part), (OutputScales{kScaleA, kScaleB, kScaleB}));
}

TEST(Scales, AreNotGuessedWhereOpsDisagreeOrHaveSeveral) {
  const auto note_of_q = [](const char* ops) {
    const auto graph =
        parsed(absl::StrCat(R"(graph(%x: i8[2,2], %f: f32[2,2]) {
      %s = Constant(value=f32[]{0.5})
      %other = Constant(value=f32[]{0.125})
      %each = Constant(value=f32[2]{4, 0.25})
      %p = Constant(value=i8[]{3})
      %ps = Constant(value=i8[2]{3, 3})
      )",
                            ops, "\n%y = DequantizeLinear(%q, %s, %p)\nreturn %y }"));
    return noted_quantization(extract_subgraph(*graph, {"q"}, {"y"}).value()->input(0));
  };
  EXPECT_EQ(note_of_q("%q = Abs(%x)\n%z = DequantizeLinear(%q, %s, %p)"), kScaleA);
  for (const char* ops : {"%q = Abs(%x)\n%z = DequantizeLinear(%q, %other, %p)",
                          "%q = Abs(%x)\n%z = DequantizeLinear(%q, %each, %ps)",
                          "%q = Abs(%x)\n%z = QLinearMatMul(%x, %s, %p, %q, %other, %p, %s, %p)",
                          "%q = QuantizeLinear(%f, %each, %ps)"})
    EXPECT_EQ(note_of_q(ops), std::nullopt) << ops;
}

TEST(Scales, OfDefaultsThatEachGraphKeepsMayDiffer) {
  const auto a = with_scales("graph(%w @A: i8[1] = i8[1]{1}) { %y = Abs(%w)\nreturn %y }");
  const auto b = with_scales("graph(%w @B: i8[1] = i8[1]{1}) { %y = Abs(%w)\nreturn %y }");
  EXPECT_OK(diff_graphs(*a, *b, cpu::backend(), {}));
}

TEST(Scales, ThatAReaderStatesNeedNoCopy) {
  const auto graph = with_scales(R"(graph(%x: i8[2]) {
    %s = Constant(value=f32[]{0.5})
    %p = Constant(value=i8[]{3})
    %joined = Concat(%x, %x, axis=0)
    %real = DequantizeLinear(%joined, %s, %p)
    %y @A = QuantizeLinear(%real, %s, %p)
    return %y
  })");
  ASSERT_OK_AND_ASSIGN(const auto lowered, lower(*graph, {tflite_target()}));
  EXPECT_TRUE(isa<Concat>(lowered->output(0)->producer()));
  EXPECT_EQ(output_scales(*lowered), OutputScales{kScaleA});
}

TEST(Scales, MustAgreeAtAJoin) {
  const auto second = with_scales("graph(%in @A: i8[2]) { return out = %in }");
  const auto joined = [&](const char* first) {
    return join_graphs(*with_scales(first), *second, {{"y", "in"}});
  };
  for (const char* first :
       {"graph(%x @B: i8[2]) { return y = %x }",
        "graph(%x: i8[2]) { %y = IntegerReLU(%x, output_scale=0.25, output_zero_point=-7)\n"
        "return y = %y }"}) {
    EXPECT_THAT(joined(first),
                FailsWith("it has the scale 0.25 and the zero point -7, expected 0.5 and 3"));
  }
  ASSERT_OK_AND_ASSIGN(const auto graph, joined("graph(%x: i8[2]) { return y = %x }"));
  EXPECT_EQ(output_scales(*graph), OutputScales{kScaleA});
}

TEST(Scales, ThatDifferMakeEqualIntegersDisagree) {
  const auto with_output = [](const char* note) {
    return with_scales(absl::StrCat("graph(%x: i8[2]) { %y ", note, " = Abs(%x)\nreturn %y }"));
  };
  const std::vector<Datum> inputs = {Tensor::of<int8_t>({2}, {1, -2})};
  for (const std::string note : {"@A", "@B", ""}) {
    ASSERT_OK_AND_ASSIGN(
        const Diff diff,
        diff_graphs(*with_output("@A"), *with_output(note.c_str()), cpu::backend(), inputs));
    EXPECT_EQ(diff.agrees(), note != "@B") << diff;
  }
  EXPECT_THAT(diff_graphs(*with_scales("graph(%x @A: i8[2]) { %y = Abs(%x)\nreturn %y }"),
                          *with_scales("graph(%x @B: i8[2]) { %y = Abs(%x)\nreturn %y }"),
                          cpu::backend(), inputs),
              FailsWith(R"(its input "x" has the scale 0.25)"));
}

TEST(Scales, KeepEqualWeightsApartInLowering) {
  const Tensor weight = Tensor::zeros(DType::kI8, {4096}).value();
  const auto graph = parsed("graph(%x: f32[2]) { %y = Neg(%x)\nreturn %y }");
  for (const QuantizationParams& scale : {kScaleA, kScaleB}) {
    Value* constant = Builder(*graph).constant(weight);
    note_quantization(constant, scale);
    graph->body()->add_output(constant);
  }
  Target target("without Neg");
  target.accept<Mul, Sub>();
  ASSERT_OK_AND_ASSIGN(const auto lowered, lower(*graph, {target}));
  EXPECT_EQ(output_scales(*lowered), (OutputScales{std::nullopt, kScaleA, kScaleB}));
}

TEST(Scales, ThatDoNotParseAreRefused) {
  for (const char* note : {"0.5", "0.5, x", "0,5,3", ""}) {
    const auto graph = parsed(absl::StrCat(R"(graph(%x meta {"coco.quantization": ")", note,
                                           "\"}: i8[2]) { return %x }"));
    EXPECT_THAT(lower(*graph, {Target("any")}), FailsWith("expected a scale and a zero point"));
    EXPECT_THAT(serialize_tflite(*graph), FailsWith("expected a scale and a zero point"));
  }
}

}  // namespace
}  // namespace coco::test
