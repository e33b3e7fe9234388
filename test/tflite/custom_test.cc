// A user's ops and partitions as custom operators.
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "coco/ir/ir.h"
#include "coco/ir/lower/partition.h"
#include "coco/ir/ops/quantization_notes.h"
#include "coco/ir/tflite/target.h"
#include "support.h"

namespace coco::test {
namespace {

struct Roll : OpOf<Roll> {
  static constexpr char kName[] = "acme.Roll";
  static constexpr char kOperands[] = "x";
  static constexpr Traits kTraits = kPure;
  struct Attributes {
    int64_t by = 0;
    COCO_ATTRIBUTES(by);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context) { return context.type(0); }
};

TfliteCustomOperators roll_operator() {
  const auto write = [](const Op* op) { return absl::StrCat(cast<Roll>(op)->attributes().by); };
  const auto read = [](absl::string_view bytes) -> absl::StatusOr<AnyAttributes> {
    int64_t by = 0;
    if (!absl::SimpleAtoi(bytes, &by)) return error("its options are no number");
    return AnyAttributes::of<Roll>({by});
  };
  return {{{"AcmeRoll", &kind_of<Roll>(), write, read}}};
}

TEST(TfliteCustom, AnOpGoesOutAndComesBackWithItsOptions) {
  const OpSet ops = builtin_ops().add<Roll>();
  const auto graph = parsed("graph(%x: i8[4]) { %y = acme.Roll(%x, by=12)\n return %y }", &ops);
  note_quantization(graph->input(0), {0.5, 1});
  note_quantization(graph->output(0), {0.25, 2});
  EXPECT_THAT(serialize_tflite(*graph), FailsWith("acme.Roll"));

  TfliteExportOptions out;
  out.custom_operators = roll_operator();
  ASSERT_OK_AND_ASSIGN(const std::string bytes, serialize_tflite(*graph, out));
  EXPECT_THAT(operators_in(bytes), ElementsAre("AcmeRoll"));
  tflite::Model model = tables_of(bytes);
  EXPECT_EQ(model.subgraphs[0].operators[0].custom_options, "12");
  EXPECT_THAT(graph_in(bytes), HasOps({"tflite.custom.AcmeRoll"}));

  TfliteImportOptions in;
  in.custom_operators = out.custom_operators;
  ASSERT_OK_AND_ASSIGN(const auto copy, graph_in(bytes, in));
  EXPECT_EQ(copy->output(0)->producer()->any_attributes(), AnyAttributes::of<Roll>({12}));
  EXPECT_EQ(serialize_tflite(*copy, out).value(), bytes);
  EXPECT_EQ(noted_quantization(copy->output(0)), (QuantizationParams{0.25, 2}));

  model.subgraphs[0].operators[0].custom_options = "?";
  EXPECT_THAT(graph_in(bytes_of(model), in), FailsWith("its options are no number"));
}

TEST(TfliteCustom, APartitionGoesOutAndComesBackWhole) {
  const auto original = parsed(R"(graph(%x: f32[4]) {
    %a = Sin(%x)
    %b = Atan(%a)
    %c = Sinh(%b)
    %y = Cos(%c)
    return %y
  })");
  Target chip("chip");
  chip.accept<Atan, Sinh>();
  const std::shared_ptr<Graph> main = original->clone();
  Target host("host");
  host.accept<Sin, Cos>();
  ASSERT_OK_AND_ASSIGN(std::vector<Outlined> pieces, partition(*main, {chip, host}));
  std::vector<Declaration> functions;
  functions.reserve(pieces.size());
  for (Outlined& piece : pieces)
    functions.push_back({piece.call->attributes().callee, nullptr, std::move(piece.function)});
  const Module split("Split");
  ASSERT_OK(split.define({{"forward", nullptr, main}}, std::move(functions)));

  TfliteExportOptions out;
  out.custom_operators.partitions.push_back(
      {"AcmeChip", "chip", bare_text, [](absl::string_view text) { return parse_graph(text); }});
  ASSERT_OK_AND_ASSIGN(const std::string bytes, serialize_tflite(split, out));
  EXPECT_THAT(operators_in(bytes), ElementsAre("SIN", "AcmeChip", "COS"));

  std::vector<std::string> warnings;
  TfliteExportOptions misspelt = out;
  misspelt.custom_operators.partitions[0].target = "chpi";
  misspelt.warn = append_to(warnings);
  EXPECT_THAT(serialize_tflite(split, misspelt), FailsWith("Atan"));
  EXPECT_THAT(warnings, ElementsAre("no partition is for the target chpi"));

  TfliteImportOptions in;
  in.custom_operators = out.custom_operators;
  ASSERT_OK_AND_ASSIGN(const Module module, parse_tflite(bytes, in));
  EXPECT_THAT(operators_in(serialize_tflite(module, out).value()),
              ElementsAre("SIN", "AcmeChip", "COS"));
  ASSERT_OK_AND_ASSIGN(const auto copy, module.freeze("forward"));
  InlineOptions whole;
  whole.inline_partitions = true;
  ASSERT_OK(inline_calls(*copy, module.unit(), whole));
  EXPECT_THAT(copy, HasSameResultsAs(*original, cpu::backend()));
}

}  // namespace
}  // namespace coco::test
