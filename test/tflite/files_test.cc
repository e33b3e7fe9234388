#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "coco/core/internal/file.h"
#include "coco/ir/graph/default_sizes.h"
#include "coco/ir/lower/layout.h"
#include "coco/ir/onnx/export.h"
#include "coco/ir/onnx/import.h"
#include "coco/ir/ops/quantization_notes.h"
#include "coco/ir/passes/passes.h"
#include "coco/ir/tflite/target.h"
#include "coco/test/support/folder.h"
#include "support.h"

namespace coco::test {
namespace {

constexpr char kIntegerNet[] = R"(graph(%x: i8[1,2,2,2]) {
  %w = Constant(value=i8[2,1,1,2]{3, -1, 2, 5})
  %b = Constant(value=i32[2]{40, -8})
  %y = IntegerChannelsLastConv2D(%x, %w, %b, input_scale=0.5, input_zero_point=3,
      channel_scales=f32[2]{0.25, 0.125}, output_scale=2.0, output_zero_point=-5, min=0.0)
  return %y
})";

TEST(TfliteFiles, AGraphIsLoweredAndKeepsItsPorts) {
  const std::string bytes = file_of(kSmallNet);
  EXPECT_THAT(operators_in(bytes), ElementsAre("TRANSPOSE", "CONV_2D", "SOFTMAX", "TRANSPOSE"));
  ASSERT_OK_AND_ASSIGN(const auto graph, graph_in(bytes));
  EXPECT_THAT(graph, HasSameResultsAs(*parsed(kSmallNet), cpu::backend()));
  EXPECT_EQ(graph->input(0)->name(), "image");
  EXPECT_EQ(graph->output_name(0), "scores");
  EXPECT_EQ(graph->output(0)->producer()->location(), Location("scores"));
  const tflite::Signature signature = tables_of(bytes).signatures.at(0);
  EXPECT_EQ(signature.key, "serving_default");
  EXPECT_EQ(signature.inputs.at(0).first, "image");
}

TEST(TfliteFiles, TheBytesDependOnTheModelAlone) {
  const std::string bytes = file_of(kSmallNet);
  EXPECT_EQ(file_of(kSmallNet), bytes);
  EXPECT_EQ(serialize_tflite(*parse_tflite(bytes)).value(), bytes);
}

TEST(TfliteFiles, AModelIsSavedOverTheFileThatItMaps) {
  const Folder folder;
  const std::string path = folder / "m.tflite";
  ASSERT_OK(save_tflite(*parsed(kSmallNet), path));
  ASSERT_OK_AND_ASSIGN(const Module module, load_tflite(path));
  ASSERT_OK(save_tflite(*parsed(kIntegerNet), path));
  ASSERT_OK(save_tflite(module, path));
  EXPECT_EQ(internal::read_file(path).value(), file_of(kSmallNet));
  EXPECT_THAT(load_tflite(folder / "missing.tflite"), FailsWith("missing.tflite"));
}

TEST(TfliteFiles, ARefusalHasTheLegalisersReportAndWritesNothing) {
  const Folder folder;
  const auto graph = parsed(R"(graph(%c: bool[], %x: f32[2]) {
    %y = If(%c) block() { %a = Sin(%x)
      return %a } block() { return %x }
    return %y
  })");
  EXPECT_THAT(save_tflite(*graph, folder / "m.tflite"), FailsWith("cannot be lowered to tflite"));
  EXPECT_THAT(folder.names(), testing::IsEmpty());
}

TEST(TfliteFiles, IntegerOpsComeBackWithTheirScales) {
  const std::string bytes = file_of(kIntegerNet);
  EXPECT_THAT(operators_in(bytes), ElementsAre("CONV_2D"));
  ASSERT_OK_AND_ASSIGN(const auto graph, graph_in(bytes));
  EXPECT_EQ(graph->output(0)->producer()->any_attributes(),
            parsed(kIntegerNet)->output(0)->producer()->any_attributes());
  EXPECT_EQ(noted_quantization(graph->input(0)), (QuantizationParams{0.5, 3}));
  EXPECT_NE(noted_quantization(graph->output(0)), (QuantizationParams{0.5, 3}));
}

TEST(TfliteFiles, ANoteGivesAScaleWhereNoOpDoes) {
  const auto graph = parsed("graph(%x: i8[2,3]) { %y = Transpose(%x)\n return %y }");
  note_quantization(graph->input(0), {0.25, -7});
  ASSERT_OK_AND_ASSIGN(const auto copy, graph_in(*serialize_tflite(*graph)));
  EXPECT_EQ(noted_quantization(copy->output(0)), (QuantizationParams{0.25, -7}));
}

TEST(TfliteFiles, AnOutputHasItsOwnScaleAfterAnOpThatDoesNothing) {
  const auto graph = parsed("graph(%x: i8[2,3]) { %y = Identity(%x)\n return %y }");
  note_quantization(graph->input(0), {0.5, 0});
  note_quantization(graph->output(0), {0.25, 3});
  ASSERT_OK_AND_ASSIGN(const auto copy, graph_in(*serialize_tflite(*graph)));
  EXPECT_EQ(noted_quantization(copy->input(0)), (QuantizationParams{0.5, 0}));
  EXPECT_EQ(noted_quantization(copy->output(0)), (QuantizationParams{0.25, 3}));
}

TEST(TfliteFiles, RefusingAnOpaqueOpSaysWhyItIsOne) {
  const auto graph = parsed(R"(graph(%x: f32[2]) {
    %y = ai.onnx.Relu(%x) : f32[2] meta {"coco.why_opaque": "it is odd"}
    return %y
  })");
  EXPECT_THAT(serialize_tflite(*graph), FailsWith("did not come from TFLite: it is odd"));
}

TEST(TfliteFiles, LeavingIntegerOpsIsNeverSilent) {
  std::vector<std::string> warnings;
  TfliteImportOptions plain;
  plain.plain = true;
  plain.warn = append_to(warnings);
  ASSERT_OK_AND_ASSIGN(const auto floats, graph_in(file_of(kIntegerNet), plain));
  EXPECT_THAT(bare_text(*floats),
              testing::AllOf(HasSubstr(" Conv2D("), HasSubstr("QuantizeLinear(")));

  OnnxExportOptions to_onnx;
  to_onnx.warn = append_to(warnings);
  ASSERT_OK_AND_ASSIGN(const std::string onnx, serialize_onnx(*parsed(kIntegerNet), to_onnx));
  TfliteExportOptions back;
  back.warn = append_to(warnings);
  EXPECT_THAT(operators_in(serialize_tflite(*parse_onnx(onnx), back).value()),
              ElementsAre("CONV_2D"));
  EXPECT_THAT(warnings,
              ElementsAre(HasSubstr("bit-exact"), HasSubstr("bit-exact"), HasSubstr("bit-exact")));
}

TEST(TfliteFiles, WhatIsOnlyCarriedDoesNotGoToOnnx) {
  tflite::Model model = tables_of(file_of(kSmallNet));
  model.subgraphs[0].operators[0].code = tflite::Code::kCustom;
  EXPECT_THAT(serialize_onnx(*parse_tflite(bytes_of(model))), FailsWith("only TFLite can hold it"));
}

TEST(TfliteFiles, PlainOpsHaveTheirChannelsFirst) {
  ASSERT_OK_AND_ASSIGN(const auto graph, graph_in(file_of(kSmallNet)));
  PassOptions options{std::make_shared<Backend>(cpu::backend())};
  ASSERT_OK(builtin_passes().add(channels_first_pass()).run(*graph, "channels-first,dce", options));
  EXPECT_THAT(graph, HasOps({"Conv2D", "ReLU", "Softmax"}));
  EXPECT_THAT(graph, HasSameResultsAs(*parsed(kSmallNet), cpu::backend()));
}

TEST(TfliteFiles, AnOpenSizeHasTheFilesShapeAsItsDefault) {
  const auto graph = parsed("graph(%x: f32[n,3]) { %y = Sin(%x)\n return %y }");
  set_default_sizes(*graph, {{"n", 4}});
  ASSERT_OK_AND_ASSIGN(const auto copy, graph_in(*serialize_tflite(*graph)));
  EXPECT_THAT(copy->output(0), HasType("f32[batch,3]"));
  EXPECT_EQ(default_sizes(*copy), (std::map<std::string, int64_t>{{"batch", 4}}));

  EXPECT_THAT(lower(*copy, {tflite_target()}).value()->output(0), HasType("f32[batch,3]"));
  EXPECT_THAT(lower(*copy, {tflite_micro_target()}).value()->output(0), HasType("f32[4,3]"));
  EXPECT_TRUE(bind_default_sizes(*copy).value());
  EXPECT_THAT(copy->output(0), HasType("f32[4,3]"));
  EXPECT_FALSE(bind_default_sizes(*copy).value());
}

TEST(TfliteFile, AProductAbsorbsATransposeWithTheDefaultOrder) {
  EXPECT_THAT(operators_in(file_of(R"(graph(%a: f32[2,3], %b: f32[4,3]) {
    %turned = Transpose(%b)
    %y = MatMul(%a, %turned)
    return %y
  })")),
              ElementsAre("BATCH_MATMUL"));
}

}  // namespace
}  // namespace coco::test
