// Models that break the specification or are newer than coco, and what edits must not lose.
#include <memory>
#include <string>
#include <vector>

#include "coco/ir/cpu/cpu.h"
#include "coco/ir/exec/code.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/graph/symbols.h"
#include "coco/ir/onnx/export.h"
#include "coco/ir/onnx/import.h"
#include "coco/ir/onnx/opset.h"
#include "coco/test/support/status.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "protos.h"

namespace coco::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class OddModels : public testing::Test {
 protected:
  std::unique_ptr<Graph> read(const Bytes& bytes) {
    OnnxImportOptions options;
    options.warn = [&](const std::string& warning) { warnings_.push_back(warning); };
    const absl::StatusOr<Module> module = parse_onnx(bytes, options);
    EXPECT_OK(module);
    return module.ok() ? *module->freeze("forward") : std::make_unique<Graph>();
  }
  static std::string strict_error(const Bytes& bytes) {
    OnnxImportOptions options;
    options.strict = true;
    return std::string(parse_onnx(bytes, options).status().message());
  }
  static std::string written(const Graph& graph, const OnnxExportOptions& options = {}) {
    const absl::StatusOr<std::string> bytes = serialize_onnx(graph, options);
    return bytes.ok() ? *bytes : std::string(bytes.status().message());
  }

  const Bytes x_to_y_ = input("x", "f32[2,3]") + output("y", "?");
  std::vector<std::string> warnings_;
};

TEST_F(OddModels, ANodeThatBreaksTheSpecificationIsOpaqueAndSaysWhy) {
  const Bytes bytes = model(node("y = ReduceMean x", integers("axes", {1, -1})) + x_to_y_, 13);
  const std::unique_ptr<Graph> graph = read(bytes);
  const auto names_the_fault = AllOf(HasSubstr("ReduceMean"), HasSubstr("twice"));
  EXPECT_THAT(warnings_, ElementsAre(names_the_fault));
  EXPECT_THAT(strict_error(bytes), names_the_fault);
  EXPECT_THAT(std::string(Code::compile(*graph, cpu::backend()).status().message()),
              AllOf(names_the_fault, HasSubstr("opaque")));
  EXPECT_THAT(written(*graph),
              AllOf(HasSubstr(integers("axes", {1, -1})), Not(HasSubstr("twice"))));
}

TEST_F(OddModels, AKnownOperatorWithAnUnknownAttributeIsOpaqueAndSaysWhy) {
  const auto reason = [&](const Bytes& odd_node) {
    const std::unique_ptr<Graph> graph = read(model(odd_node + x_to_y_));
    EXPECT_THAT(written(*graph), Not(HasSubstr(Opaque::kReasonKey)));
    const std::string* why = find_metadata(graph->body()->front()->metadata(), Opaque::kReasonKey);
    return why ? *why : "none";
  };
  EXPECT_THAT(reason(node("y = Gelu x", text("approximate", "sigmoid"))),
              HasSubstr("'approximate' of Gelu is \"sigmoid\""));
  EXPECT_THAT(reason(node("y = Cast x")), HasSubstr("lacks the attribute to"));
  EXPECT_EQ(reason(node("y = StringNormalizer x")), "none");
}

TEST_F(OddModels, WhatCocoMerelyLacksIsNoBreach) {
  const Bytes bytes = model(node("t = f:Custom x") + node("y = Det t") + x_to_y_);
  read(bytes);
  EXPECT_THAT(warnings_, IsEmpty());
  EXPECT_EQ(strict_error(bytes), "");
}

TEST_F(OddModels, OfTwoInitializersWithOneNameTheLastCounts) {
  const Bytes bytes =
      model(initializer("y", {1}, raw_floats({1})) + initializer("k", {1}, raw_floats({2})) +
            initializer("y", {1}, raw_floats({3})) + output("y", "?"));
  EXPECT_EQ(*constant_of(read(bytes)->output(0)), Tensor::of<float>({1}, {3}));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("two initializers are named \"y\"")));
  EXPECT_THAT(strict_error(bytes), HasSubstr("two initializers"));
}

TEST_F(OddModels, AnOpsetThatIsTooNewIsOpaqueWithAWarning) {
  EXPECT_FALSE(isa<Opaque>(read(model(node("y = Relu x") + x_to_y_, 29))->body()->front()));
  EXPECT_THAT(warnings_, IsEmpty());
  EXPECT_TRUE(isa<Opaque>(read(model(node("y = Relu x") + x_to_y_, 30))->body()->front()));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("opset is 30")));
}

TEST_F(OddModels, AnOpaqueOpTakesItsOpsetIntoANewGraph) {
  const std::unique_ptr<Graph> graph =
      read(model(node("t = StringNormalizer x") + node("y = StringNormalizer t") + x_to_y_, 11));
  graph->set_metadata({});
  EXPECT_EQ(onnx_opset(*read(written(*graph))), 11);
  EXPECT_THAT(written(*graph, {21}), HasSubstr("known only in opset 11"));
  graph->body()->back()->set_metadata({{"onnx.opset", "22"}});
  EXPECT_THAT(written(*graph), HasSubstr("known only in opset 22"));
}

TEST_F(OddModels, AStatedDefaultComesBackIfTheOpsetHasIt) {
  const Bytes keeps = integer("keepdims", 1);
  const Bytes last = integer("select_last_index", 0);
  const std::unique_ptr<Graph> graph = read(model(node("y = ArgMax x", keeps + last) + x_to_y_));
  EXPECT_THAT(written(*graph), AllOf(HasSubstr(keeps), HasSubstr(last), Not(HasSubstr("axis"))));
  EXPECT_THAT(written(*graph, {11}), AllOf(HasSubstr(keeps), Not(HasSubstr("select_last_index"))));
}

TEST_F(OddModels, OnlyAUsersPinIsWritten) {
  const std::unique_ptr<Graph> graph =
      read(model(node("y = Slice x e e _ e") + input("e", "i64[1]") + x_to_y_));
  ASSERT_NE(find_metadata(graph->body()->back()->metadata(), kPinnedKey), nullptr);
  EXPECT_THAT(written(*graph), Not(HasSubstr(kPinnedKey)));
  graph->body()->back()->set_metadata({{kPinnedKey, "a probe"}});
  EXPECT_THAT(written(*graph), HasSubstr(entry(9, kPinnedKey, "a probe")));
}

TEST_F(OddModels, ABoundSizeIsWrittenBesideAnOddOne) {
  const auto type = [](const Bytes& batch) {
    const Bytes dims = field(1, batch + field(3, "DATA_BATCH")) + field(1, field(1, -1));
    return field(2, field(1, field(1, 1) + field(2, dims)));
  };
  const auto interface = [&](const Bytes& batch) {
    return input("x", "?", type(batch)) + output("y", "?", type(batch));
  };
  const std::unique_ptr<Graph> graph = read(model(node("y = Relu x") + interface(field(2, "N"))));
  EXPECT_THAT(written(*graph), HasSubstr(interface(field(2, "N"))));
  ASSERT_OK(bind_symbols(*graph, {{"N", 5}}));
  EXPECT_THAT(written(*graph), HasSubstr(interface(field(1, 5))));
}

TEST_F(OddModels, WhatNamesAValueThatIsGoneIsLeftOut) {
  const Bytes annotation =
      field(14, field(1, "t") + field(2, field(1, "SCALE_TENSOR") + field(2, "x")));
  const Bytes training = field(20, field(2, node("loss = Neg t") + node("step = Neg loss")));
  const std::unique_ptr<Graph> graph =
      read(model(node("t = Neg x") + node("y = Neg t") + x_to_y_ + annotation) + training);
  EXPECT_THAT(written(*graph), AllOf(HasSubstr(annotation), HasSubstr(training)));
  graph->body()->front()->result()->set_name("u");
  EXPECT_THAT(written(*graph), AllOf(Not(HasSubstr("SCALE_TENSOR")), Not(HasSubstr("loss"))));
}

TEST_F(OddModels, InnerTypesAreDeclaredOnRequest) {
  const std::unique_ptr<Graph> graph = read(model(node("t = Neg x") + node("y = Neg t") + x_to_y_));
  OnnxExportOptions options;
  const auto declares = [&] {
    return find_metadata(read(written(*graph, options))->metadata(), "onnx.value_info") != nullptr;
  };
  EXPECT_FALSE(declares());
  options.declare_inner_types = true;
  EXPECT_TRUE(declares());
}

TEST_F(OddModels, ADeclaredSizeThatWouldOverflowWithTheInferredOnesIsDropped) {
  const Bytes relu = node("y = Relu x") + input("x", "f32[4611686018427387904,?]");
  for (const int64_t rows : {1, -1}) {
    const Bytes shape = field(1, field(1, rows)) + field(1, field(1, 6));
    const Bytes y = output("y", "?", field(2, field(1, field(1, 1) + field(2, shape))));
    EXPECT_OK(parse_onnx(written(*read(model(relu + y))))) << rows;
  }
}

TEST_F(OddModels, AnOutputsSizeOfMinusOneGivesWayToAFixedOne) {
  const auto y = [](int64_t size) {
    return output("y", "?", field(2, field(1, field(1, 1) + field(2, field(1, field(1, size))))));
  };
  EXPECT_THAT(written(*read(model(node("y = Relu x") + input("x", "f32[3]") + y(-1)))),
              HasSubstr(y(3)));
}

}  // namespace
}  // namespace coco::test
