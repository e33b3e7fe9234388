// A stored module of format version 1, which every release must read as this test says.
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "coco/ir/cpu/cpu.h"
#include "coco/ir/ir.h"
#include "coco/ir/text/module_text.h"
#include "coco/test/support/status.h"
#include "coco/test/support/types.h"

namespace coco {
namespace {

using test::type;
using testing::ElementsAre;
using testing::Pair;
using Kind = StackValue::Kind;

struct Scale : OpOf<Scale> {
  static constexpr char kName[] = "acme.Scale";
  static constexpr char kOperands[] = "x";
  struct Attributes {
    float factor = 1;
    COCO_ATTRIBUTES(factor);
  };
};

Tensor floats(absl::Span<const float> values) {
  return Tensor::of<float>({static_cast<int64_t>(values.size())}, values);
}

// "f16[2] 0038003c"
std::string type_and_bytes(const Tensor& tensor) {
  std::string text = tensor.type().to_string() + " ";
  for (const char byte : tensor.bytes()) {
    absl::StrAppendFormat(&text, "%02x", static_cast<unsigned char>(byte));
  }
  return text;
}

class StoredModule : public testing::Test {
 protected:
  void SetUp() override {
    LoadOptions options;
    options.text.ops = &ops_;
    options.unit.backend = std::make_shared<Backend>(cpu::backend());
    options.find_builtin = [](const std::string& name) -> Builtin {
      if (name != "log") return nullptr;
      return [](absl::Span<const StackValue> arguments) {
        return StackValue::tuple({arguments.begin(), arguments.end()});
      };
    };
    ASSERT_OK_AND_ASSIGN(net_, load_module("test/compatibility/v1/module.coco", options));
  }

  // value() stops the test if the member is missing.
  // NOLINTBEGIN(bugprone-unchecked-optional-access)
  StackValue attribute(const char* name) const {
    return net_.object()->slot(net_.type()->find_slot(name).value().index);
  }
  // NOLINTEND(bugprone-unchecked-optional-access)
  Tensor parameter(const char* path) const { return net_.parameter(path).value().value(); }

  std::vector<std::string> tensors_in(const char* name) const {
    std::vector<std::string> texts;
    const StackValue tuple = attribute(name);
    for (const StackValue& element : tuple.to_tuple()) {
      texts.push_back(type_and_bytes(element.to_tensor()));
    }
    return texts;
  }

  const OpSet ops_ = builtin_ops().add<Scale>();
  Module net_{"NotLoaded"};
};

TEST_F(StoredModule, SharesSubmodulesAndTiesParameters) {
  EXPECT_EQ(net_.type()->name().str(), "vision.Net");
  ASSERT_OK_AND_ASSIGN(const Module block, net_.submodule("block"));
  EXPECT_EQ(block.type()->name().str(), "vision.Block");
  EXPECT_TRUE(net_.submodule("again").value() == block);
  EXPECT_TRUE(net_.parameter("tied").value() == block.parameter("w").value());
  EXPECT_EQ(parameter("tied"), floats({2, -1}));
}

TEST_F(StoredModule, ReadsTheWeightsFile) {
  std::vector<float> halves(20);
  for (size_t i = 0; i < halves.size(); ++i) halves[i] = static_cast<float>(i) / 2;
  EXPECT_EQ(parameter("table"), floats(halves));
  EXPECT_EQ(parameter("same_bytes"), Tensor::of<float>({4, 5}, halves));
  std::vector<int16_t> around_zero;
  for (int16_t i = -12; i < 12; ++i) around_zero.push_back(i);
  EXPECT_EQ(parameter("small ints"), Tensor::of<int16_t>({24}, around_zero));
}

TEST_F(StoredModule, HasItsAttributes) {
  const std::vector<StackValue> config = attribute("config").to_tuple();
  ASSERT_EQ(config.size(), 8);
  EXPECT_EQ(config[0].to_str(), "relu");
  EXPECT_EQ(config[1].to_int(), -3);
  EXPECT_EQ(config[2].to_float(), 0.1);
  EXPECT_TRUE(config[3].to_bool());
  EXPECT_FALSE(config[4].to_bool());
  EXPECT_TRUE(config[5].is_none());
  EXPECT_EQ(config[6].to_tuple().at(0).to_tensor(), Tensor::scalar<int64_t>(7));
  EXPECT_TRUE(config[7].to_tuple().empty());
  EXPECT_EQ(attribute("text").to_str(), "\xc3\xa9\t\"\\\n\xff\xc3\xa9");
  EXPECT_THAT(attribute("strings").to_tensor().strings(), ElementsAre("a", ""));
}

TEST_F(StoredModule, HasEveryElementTypeBitForBit) {
  EXPECT_EQ(type_and_bytes(attribute("floats").to_tensor()),
            "f32[6] 00000080acc527370000807f000080ff0000c07f0100c07f");
  EXPECT_THAT(tensors_in("numbers"),
              ElementsAre("bool[2] 0100", "u8[] ff", "i8[] 80", "u16[] ffff", "i16[] feff",
                          "u32[] ffffffff", "i32[] feffffff", "u64[] ffffffffffffffff",
                          "i64[] 0000000000000080", "f16[2] 0038003c", "bf16[] 803f",
                          "f64[] 9a9999999999b93f", "f32[0,3] "));
  EXPECT_THAT(
      tensors_in("bytes"),
      ElementsAre("c64[] 0000803f00000040", "c128[] 000000000000f03f0000000000000040",
                  "f8e4m3fn[] 38", "f8e4m3fnuz[] 40", "f8e5m2[] 3c", "f8e5m2fnuz[] 40", "u4[2] 21",
                  "i4[2] f1", "f4e2m1[2] 42", "f8e8m0[] 7f", "u2[4] e4", "i2[4] 1b"));
}

TEST_F(StoredModule, RunsMethodsThatReadParameters) {
  ASSERT_OK_AND_ASSIGN(const Method forward, net_.method("forward"));
  EXPECT_EQ(forward.function()->doc_string(), "Scales x, and adds an element of the table.");
  EXPECT_EQ(forward.function()->location().to_string(), "net.py:3:5");
  // 2 * (x * w * scale + 9.5)
  EXPECT_EQ(forward({floats({1, 4})}).value().to_tensor(), floats({21, 15}));
  EXPECT_EQ(forward({floats({1, 4})}, {{"scale", 2.0}}).value().to_tensor(), floats({27, 3}));
  ASSERT_OK_AND_ASSIGN(const Method nested, net_.method("again.forward"));
  EXPECT_EQ(nested({floats({1, 4})}).value().to_tensor(), floats({2, -4}));
}

TEST_F(StoredModule, RunsNestedBlocks) {
  ASSERT_OK_AND_ASSIGN(const Method method, net_.method("branch_and_loop"));
  ASSERT_OK_AND_ASSIGN(const StackValue by_default, method({Tensor::scalar(true)}));
  EXPECT_EQ(by_default.to_tuple().at(0).to_tensor(), Tensor::scalar(-16.0F));
  EXPECT_EQ(by_default.to_tuple().at(1).to_tensor(), test::ints({0, 1, 2}));
  ASSERT_OK_AND_ASSIGN(const StackValue once,
                       method({Tensor::scalar(false), Tensor::scalar<int64_t>(1)}));
  EXPECT_EQ(once.to_tuple().at(0).to_tensor(), Tensor::scalar(4.0F));
  EXPECT_EQ(net_.freeze("branch_and_loop").value()->output_name(1), "all steps");
}

TEST_F(StoredModule, BindsBuiltinsToTheirSchemas) {
  ASSERT_OK_AND_ASSIGN(const auto log, net_.unit().get_function("log"));
  ASSERT_OK_AND_ASSIGN(const FunctionSchema schema, log->schema());
  std::vector<std::optional<Kind>> kinds;
  kinds.reserve(schema.arguments.size());
  for (const Argument& argument : schema.arguments) kinds.push_back(argument.type.kind());
  EXPECT_THAT(kinds, ElementsAre(std::nullopt, Kind::kNone, Kind::kBool, Kind::kInt, Kind::kFloat,
                                 Kind::kString, Kind::kTensor));
  EXPECT_EQ(schema.results.at(0).kind(), Kind::kTuple);

  ASSERT_OK_AND_ASSIGN(const StackValue echo, (*log)({"any", StackValue()}));
  EXPECT_TRUE(echo.to_tuple().at(2).to_bool());
  EXPECT_EQ(echo.to_tuple().at(3).to_int(), 3);
  EXPECT_EQ(echo.to_tuple().at(4).to_float(), 0.5);
  EXPECT_EQ(echo.to_tuple().at(5).to_str(), "x");
  EXPECT_EQ(echo.to_tuple().at(6).to_tensor(), Tensor::scalar(1.0F));

  ASSERT_OK_AND_ASSIGN(const auto inspect, net_.unit().get_function("inspect"));
  EXPECT_EQ(inspect->schema().value().arguments.at(0).type.kind(), Kind::kObject);
  EXPECT_TRUE(absl::IsUnimplemented((*inspect)({net_.object()}).status()));
}

TEST_F(StoredModule, HasEveryKindOfType) {
  ASSERT_OK_AND_ASSIGN(const auto graph, net_.unit().graph_of("types"));
  std::vector<Type> types;
  for (const Value* input : graph->body()->arguments()) types.push_back(input->type());
  const Dim n = Dim::symbol("N");
  const Shape expressions = {Dim::symbol("past") + Dim::symbol("seq"),
                             floor_div(Dim::symbol("H") + 1, 2),
                             2 * n - 1,
                             min_of(n, 512),
                             max_of(n, 1),
                             Dim::symbol("a b")};
  EXPECT_THAT(
      types,
      ElementsAre(Type(DType::kF32, {n, 3}), Type(DType::kI64, {}), Type(DType::kF32, {Dim(), 3}),
                  Type::unranked(DType::kF32), Type(DType::kUnknown, {2}), Type(),
                  Type(DType::kF32, expressions), Type::sequence(type("f32[*]")),
                  Type::optional(Type::sequence(type("i8[]"))), Type::opaque("map")));
  EXPECT_EQ(graph->num_outputs(), 0);
}

TEST_F(StoredModule, KeepsNamesPlacesAndMetadata) {
  ASSERT_OK_AND_ASSIGN(const auto graph, net_.unit().graph_of("notes"));
  EXPECT_EQ(graph->name(), "my graph");
  EXPECT_THAT(graph->metadata(), ElementsAre(Pair("author", "a"), Pair("", "b")));
  EXPECT_THAT(graph->input(0)->metadata(), ElementsAre(Pair("unit", "m")));
  const Op* relu = graph->body()->front();
  EXPECT_EQ(relu->name(), "act");
  EXPECT_EQ(relu->location().to_string(), "conv1, net.py:7, net.py:8:2");
  EXPECT_THAT(relu->metadata(), ElementsAre(Pair("op", "note")));
  EXPECT_EQ(relu->result()->name(), "/a.0:b");
  EXPECT_THAT(relu->result()->metadata(), ElementsAre(Pair("k", "v")));
  EXPECT_EQ(graph->output(0)->name(), "x");
  EXPECT_EQ(graph->output(0)->producer(), relu->next());
  EXPECT_EQ(graph->output_name(0), "");
  EXPECT_EQ(graph->output(1)->name(), "");
  EXPECT_EQ(graph->output_name(1), "y");
}

TEST_F(StoredModule, KeepsOpsOfOtherDomains) {
  ASSERT_OK_AND_ASSIGN(const auto graph, net_.unit().graph_of("notes"));
  const Op* relu = graph->body()->front();
  const auto* mystery = cast<Opaque>(relu->next());
  EXPECT_EQ(mystery->attributes().name, "acme.Mystery");
  const NamedAttributes values = {{"count", 3},
                                  {"rate", 1e-5F},
                                  {"on", true},
                                  {"off", false},
                                  {"nothing", Attribute()},
                                  {"mode", "reflect"},
                                  {"list", Attribute::List{1, Attribute::List{2.5F, "x"}}},
                                  {"type", type("f32[N]")},
                                  {"tensor", Tensor::borrow(DType::kI4, {2}, "\xf1").value()}};
  EXPECT_TRUE(mystery->attributes().values == values);
  ASSERT_EQ(mystery->num_operands(), 3);
  EXPECT_EQ(mystery->operand(1), nullptr);
  EXPECT_EQ(mystery->operand(2), relu->result());
  EXPECT_EQ(mystery->result(1)->type(), type("i64[?]"));
  EXPECT_EQ(mystery->block(0)->output(0), mystery->block(0)->argument(0));

  EXPECT_EQ(cast<Opaque>(mystery->next())->attributes().name, "ReLU");
  EXPECT_EQ(mystery->next()->num_results(), 0);
  EXPECT_EQ(cast<Scale>(graph->body()->back())->attributes().factor, 1.5F);
}

}  // namespace
}  // namespace coco
