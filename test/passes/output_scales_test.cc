// The noted scales of inputs and outputs stay as they are, whatever takes an output's place.
#include <optional>
#include <string>

#include "absl/strings/str_cat.h"
#include "coco/ir/graph/printer.h"
#include "coco/ir/ir.h"
#include "coco/ir/ops/quantization_notes.h"
#include "coco/ir/passes/passes.h"
#include "coco/ir/text/module_text.h"
#include "coco/test/support/graph_test.h"
#include "coco/test/support/parsed.h"

namespace coco::test {
namespace {

constexpr QuantizationParams kOutputScale{0.25, -7};
constexpr QuantizationParams kOtherScale{0.5, 3};

// Gives the number of ops that are left of `body`, which defines the output %y from the input %x.
size_t ops_left_of(const std::string& body, std::optional<QuantizationParams> input_scale) {
  const auto graph = parsed(absl::StrCat("graph(%x: i8[2,3]) {\n", body, "\nreturn %y }"));
  if (input_scale) note_quantization(graph->input(0), *input_scale);
  note_quantization(graph->output(0), kOutputScale);
  EXPECT_OK(builtin_passes().run(*graph, "default"));
  EXPECT_EQ(noted_quantization(graph->input(0)), input_scale) << body;
  EXPECT_EQ(noted_quantization(graph->output(0)), kOutputScale) << body;
  return graph->manager().size();
}

TEST(OutputScales, AnIdleOpGoesOnlyIfTheScalesAreTheSame) {
  for (const char* body :
       {"%y = Flatten(%x)", "%y = Identity(%x)", "%t = Transpose(%x)\n%y = Transpose(%t)",
        "%c = Constant(value=bool[]{true})\n"
        "%y = If(%c) block { return %x } block { %n = Abs(%x)\nreturn %n }"}) {
    EXPECT_EQ(ops_left_of(body, kOutputScale), 0) << body;
    EXPECT_EQ(ops_left_of(body, kOtherScale), 1) << body;
    EXPECT_EQ(ops_left_of(body, std::nullopt), 1) << body;
  }
}

TEST(OutputScales, AnIntegerOpStatesItsScaleThroughMoves) {
  const auto moved = [](const char* scale) {
    return absl::StrCat("%r = IntegerReLU(%x, output_zero_point=-7, output_scale=", scale,
                        ")\n%t = Transpose(%r)\n%y = Flatten(%t)");
  };
  EXPECT_EQ(ops_left_of(moved("0.25"), std::nullopt), 2);
  EXPECT_EQ(ops_left_of(moved("0.5"), std::nullopt), 3);
}

TEST(OutputScales, AnOpWithSeveralSourcesStatesNone) {
  EXPECT_EQ(
      ops_left_of("%a = Abs(%x)\n%c = Concat(%x, %a, axis=0)\n%y = Flatten(%c)", kOutputScale), 3);
}

TEST(OutputScales, TheCopyIsPartOfTheRewrite) {
  const auto graph = parsed(R"(graph(%x: i8[2,3]) {
    %y meta {"coco.quantization": "0.25,-7"} = Transpose(%x, perm=[0, 1]) meta {"device": "npu"}
    return %y
  })");
  PassOptions options;
  options.accepts = [](const Op* op) { return !isa<Identity>(op); };
  ASSERT_OK(builtin_passes().run(*graph, "default", options));
  EXPECT_TRUE(isa<Transpose>(graph->output(0)->producer()));
  ASSERT_OK(builtin_passes().run(*graph, "default"));
  EXPECT_TRUE(isa<Identity>(graph->output(0)->producer()));
  EXPECT_EQ(graph->output(0)->producer()->metadata(), (Metadata{{"device", "npu"}}));
}

TEST(OutputScales, ThatOfACallOutlivesInlining) {
  for (const char* body : {"return %a", "%b = Abs(%a)\nreturn %b",
                           "%0 meta {\"coco.quantization\": \"2,0\"} = Abs(%a)\nreturn %0"}) {
    ASSERT_OK_AND_ASSIGN(const Module module, parse_module(absl::StrCat(R"(coco 1
      module M {
        method forward {
          graph(%x: i8[4]) {
            %0 = Neg(%x)
            %y meta {"coco.quantization": "0.25,-7"} = Call(%0, callee="f", inputs=[i8[4]], outputs=[i8[4]])
            return %y, %0
          }
        }
        function f {
          graph(%a: i8[4]) {
      )",
                                                                        body, "\n}\n}\n}")));
    ASSERT_OK_AND_ASSIGN(const auto graph, module.freeze("forward"));
    PassOptions options;
    options.symbols = &module.unit();
    ASSERT_OK(builtin_passes().run(*graph, "default", options));
    EXPECT_THAT(to_string(*graph), testing::Not(testing::HasSubstr("Call")));
    EXPECT_EQ(noted_quantization(graph->output(1)), std::nullopt) << body;
    EXPECT_EQ(noted_quantization(graph->output(0)), kOutputScale) << body;
  }
}

TEST(OutputScales, AnotherOutputTakesNoNote) {
  const auto graph = parsed("graph(%x: i8[2]) { %a = Abs(%x)\n%b = Abs(%x)\nreturn %a, %b }");
  Value* replaced = graph->output(1);
  note_quantization(replaced, kOutputScale);
  replace_keeping_quantization(replaced, graph->output(0));
  EXPECT_EQ(noted_quantization(graph->output(0)), std::nullopt);
  EXPECT_EQ(noted_quantization(graph->output(1)), kOutputScale);
  EXPECT_EQ(graph->output(1)->producer()->operand(0), graph->output(0));
}

}  // namespace
}  // namespace coco::test
