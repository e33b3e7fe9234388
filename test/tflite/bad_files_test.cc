#include <cstring>
#include <functional>
#include <string>
#include <vector>

#include "coco/ir/graph/verifier.h"
#include "support.h"

namespace coco::test {
namespace {

// Tensor 0 is the input, 1 the weight and 2 and 3 the results.
tflite::Model two_operators() {
  return tables_of(file_of(R"(graph(%x: f32[2]) {
    %w = Constant(value=f32[2]{2.0, 3.0})
    %product = Mul(%x, %w)
    %y = Sin(%product)
    return %y
  })"));
}

absl::Status status_after(const std::function<void(tflite::Subgraph&)>& spoil) {
  tflite::Model model = two_operators();
  spoil(model.subgraphs[0]);
  return parse_tflite(bytes_of(model)).status();
}

TEST(BadTflite, AFileThatIsCutShortIsRefused) {
  const std::string bytes = bytes_of(two_operators());
  // Only padding may follow the weight.
  const size_t end = bytes.find(std::string(Tensor::of<float>({2}, {2, 3}).bytes())) + 8;
  ASSERT_GT(end, 100);
  for (size_t size = 0; size < end; ++size) {
    EXPECT_THAT(parse_tflite(bytes.substr(0, size)),
                FailsWith(size < 8 ? "no TFLite file" : "cut short"))
        << size;
  }
}

TEST(BadTflite, AnyOneWrongByteGivesAnErrorOrAValidGraph) {
  const std::string bytes = file_of(kSmallNet);
  size_t refused = 0;
  for (size_t at = 0; at < bytes.size(); ++at) {
    for (const int change : {1, 0x80, 0xff}) {
      std::string spoilt = bytes;
      spoilt[at] = static_cast<char>(spoilt[at] ^ change);
      const auto graph = graph_in(spoilt);
      refused += graph.ok() ? 0 : 1;
      EXPECT_OK(graph.ok() ? verify(**graph) : absl::OkStatus()) << at;
    }
  }
  EXPECT_GT(refused, bytes.size());
}

TEST(BadTflite, AnIndexOutOfRangeIsLocated) {
  EXPECT_THAT(status_after([](auto& graph) { graph.operators[1].inputs[0] = 4; }),
              FailsWith("subgraph 0: operator 1: it names tensor 4, but there are 4"));
  EXPECT_THAT(status_after([](auto& graph) { graph.operators[0].outputs[0] = -1; }),
              FailsWith("operator 0: it names tensor -1"));
  EXPECT_THAT(status_after([](auto& graph) { graph.outputs[0] = 99; }),
              FailsWith("subgraph 0: it names tensor 99"));
}

TEST(BadTflite, ASizeThatOverflowsByDefaultDoesNotVerify) {
  tflite::Model model = tables_of(file_of(R"(graph(%x: i8[N]) {
    %y = Concat(%x, %x, axis=0)
    return %y
  })"));
  TfliteImportOptions strict;
  strict.strict = true;
  model.subgraphs[0].tensors[0].shape = {(1 << 30) - 1};
  EXPECT_OK(serialize_tflite(*parse_tflite(bytes_of(model), strict)));
  model.subgraphs[0].tensors[0].shape = {1 << 30};
  EXPECT_THAT(parse_tflite(bytes_of(model), strict), FailsWith("does not fit in i32"));
}

TEST(BadTflite, ASizeThatOverflowsEven64BitsByDefaultDoesNotVerify) {
  tflite::Model model = tables_of(file_of(R"(graph(%x: i8[A,B,C]) {
    %all = Constant(value=i64[1]{-1})
    %y = Reshape(%x, %all)
    return %y
  })"));
  TfliteImportOptions strict;
  strict.strict = true;
  EXPECT_OK(parse_tflite(bytes_of(model), strict));
  model.subgraphs[0].tensors[0].shape = {1 << 30, 1 << 30, 1 << 30};
  EXPECT_THAT(parse_tflite(bytes_of(model), strict), FailsWith("does not fit in i32"));
}

TEST(BadTflite, AWeightOfOpenShapeIsCarried) {
  for (const char* text : {R"(graph(%x: f32[1,4,4,2], %w: f32[3,1,1,2], %b: f32[3]) {
                             %y = ChannelsLastConv2D(%x, %w, %b)
                             return %y
                           })",
                           R"(graph(%x: f32[1,2], %w: f32[3,2], %b: f32[3]) {
                             %y = Linear(%x, %w, %b)
                             return %y
                           })"}) {
    tflite::Model model = tables_of(file_of(text));
    tflite::TensorEntry& weight = model.subgraphs[0].tensors[1];
    weight.shape_signature = weight.shape;
    weight.shape_signature[0] = -1;
    const std::string bytes = bytes_of(model);
    ASSERT_OK_AND_ASSIGN(const std::string copy, serialize_tflite(*parse_tflite(bytes)));
    EXPECT_EQ(operators_in(copy), operators_in(bytes));
  }
}

TEST(BadTflite, ABufferMustHoldItsShape) {
  const absl::Status status = status_after([](auto& graph) { graph.tensors[1].shape = {1 << 30}; });
  EXPECT_THAT(status, FailsWith("tensor 1 \"w\": its buffer has 8 bytes, but f32[1073741824]"));
  EXPECT_THAT(status, matchers::FailsAt(Location("product")));
  EXPECT_THAT(status_after([](auto& graph) { graph.tensors[1].data = {}; }),
              FailsWith("which has no data, and which nothing writes"));
}

TEST(BadTflite, ACycleAndASecondWriterAreRefused) {
  EXPECT_THAT(status_after([](auto& graph) { graph.operators[0].inputs[0] = 3; }),
              FailsWith("before operator 1 writes it"));
  EXPECT_THAT(status_after([](auto& graph) { graph.operators[1].outputs[0] = 2; }),
              FailsWith("which has a value already"));
}

TEST(BadTflite, ASparseWeightCannotUnpackToAnySize) {
  EXPECT_THAT(status_after([](auto& graph) {
                graph.tensors[1].shape = {1 << 30};
                graph.tensors[1].sparsity = {{0}, {}, {{true, 0, {0, 2}, {0, 1}}}};
              }),
              FailsWith("too many times the file's size"));
  EXPECT_THAT(status_after([](auto& graph) {
                graph.tensors[1].sparsity = {{0}, {}, {{true, 0, {0, 2}, {0, 2}}}};
              }),
              FailsWith("its sparse indices do not fit"));
}

TEST(BadTflite, WhatManyOffsetsShareIsCounted) {
  tflite::Model model = two_operators();
  model.subgraphs[0].operators.assign(100, {tflite::Code::kCustom, std::string(10000, 'x')});
  EXPECT_THAT(parse_tflite(bytes_of(model)), FailsWith("more than 16 times its size"));
}

TEST(BadTflite, AnOperatorWithWrongOperandsIsCarriedUnlessStrict) {
  tflite::Model model = two_operators();
  model.subgraphs[0].tensors[0].shape = {5};
  const std::string bytes = bytes_of(model);
  std::vector<std::string> warnings;
  TfliteImportOptions options;
  options.warn = append_to(warnings);
  EXPECT_THAT(graph_in(bytes, options), HasOps({"tflite.MUL", "Sin"}));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("operator 0 (MUL, to tensor 2")));
  options.strict = true;
  EXPECT_THAT(graph_in(bytes, options), matchers::FailsAt(Location("product")));
}

}  // namespace
}  // namespace coco::test
