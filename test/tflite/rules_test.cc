// Each rule of the TFLite targets is taken on one of these graphs, and passes its check there.
#include <memory>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/str_replace.h"
#include "coco/ir/lower/integer_rules.h"
#include "coco/ir/rewrite/pass_manager.h"
#include "coco/ir/rewrite/rewriter.h"
#include "coco/ir/tflite/target.h"
#include "support.h"

namespace coco::test {
namespace {

// Each gives %y from the inputs and constants below. Q and D are QuantizeLinear and its inverse.
constexpr std::pair<const char*, const char*> kRuleCases[] = {
    {"gemm-as-linear", "%y = Gemm(%m, %m, %list)"},
    {"matmul-as-linear add-as-bias", "%0 = MatMul(%m, %matrix)\n %y = Add(%0, %list)"},
    {"crop-after-conv-transpose",
     "%y = ConvTranspose2D(%image, %filters, stride=[2,2], padding=[1,0,0,1])"},
    {"hard-sigmoid-as-relu6", "%y = HardSigmoid(%m, alpha=0.3)"},
    {"erf-as-gelu", "%y = Erf(%m)"},
    {"tan-as-quotient", "%0 = Tanh(%m)\n %y = Tan(%0)"},
    {"is-inf-as-equal", "%y = IsInf(%m)"},
    {"pow-in-one-type", "%y = Pow(%m, %places)"},
    {"compare-in-i32", "%y = Less(%bytes, %i8)"},
    {"resize-to-sizes",
     "%0 = Constant(value=f32[4]{1.0, 2.0, 4.0, 1.0})\n %y = Resize(%open, _, %0, "
     "mode=\"linear\")"},
    {"log-sum-exp-as-arithmetic", "%y = ReduceLogSumExp(%m, keepdims=false)"},
    {"one-hot-as-where", "%0 = Constant(value=i64[]{3})\n %y = OneHot(%places, %0, %list, axis=1)"},
    {"wrap-indices", "%y = Gather(%m, %places)"},
    {"gather-elements-as-gather", "%y = GatherElements(%m, %places, axis=1)"},
    {"arg-extreme-without-axis", "%y = ArgMax(%m)"},
    {"top-k-along-last-axis",
     "%k = Constant(value=i64[1]{1})\n %y, %0 = TopK(%m, %k, axis=0, largest=false)"},
    {"concat-in-groups", "%y = Concat(%m, %m, %m, %m, %m, %m, %m, %m, %m, %m, %m, axis=0)"},
    {"pad-as-gathers",
     "%0 = Constant(value=i64[4]{3, 0, -1, 2})\n %y = Pad(%m, %0, mode=\"edge\")"},
    {"resize-channels-last",
     "%0 = Constant(value=f32[4]{1.0, 1.0, 2.0, 3.0})\n %y = Resize(%image, _, %0)"},
    {"resize-as-gathers",
     "%0 = Constant(value=i64[2]{5, 3})\n %y = Resize(%m, _, _, %0, mode=\"cubic\")"},
    {"integer-quantize integer-op clamp-integers fuse-integer-clamp",
     "%0 = D(%bytes, %scale)\n %1 = Add(%0, %0)\n %2 = ReLU(%1)\n %y = Q(%2, %other, %i8)"},
    {"integer-op-16", "%0 = D(%shorts, %scale)\n %1 = Mul(%0, %0)\n %y = Q(%1, %other, %i16)"},
    {"dequantize-later", "%0 = D(%bytes, %scale)\n %y = Transpose(%0)"},
    {"dequantize-later",
     "%0 = D(%bytes, %steps, axis=1)\n %1 = Constant(value=i64[3]{2, 1, 2})\n %y = Reshape(%0, "
     "%1)"},
    {"quantize-earlier", "%0 = Concat(%m, %m, axis=0)\n %y = Q(%0, %scale, %i8)"},
    {"dequantize-signed cancel-signs",
     "%0 = Q(%m, %scale, %u8)\n %1 = D(%0, %scale, %u8)\n %2 = Mul(%1, %1)\n"
     "%3 = Q(%2, %other, %u8)\n %y = D(%3, %other, %u8)"},
    {"unsigned-integer-op",
     "%0 = D(%bytes, %scale)\n %w = Constant(value=i8[2,2]{5, -9, 1, 70})\n"
     "%1 = D(%w, %scale, %i8)\n %2 = Linear(%0, %1)\n %y = Q(%2, %other, %i8)"},
};

// Its symbols have the names that import gives them.
std::unique_ptr<Graph> rule_graph(absl::string_view body) {
  return parsed(absl::StrCat(
      R"(graph(%m: f32[2,2], %image: f32[1,1,3,3], %places: i64[2,2], %bytes: i8[2,2], %shorts: i16[2,2],
        %open: f32[1,input5_axis1,input5_axis2,2]) {
        %list = Constant(value=f32[2]{0.5, -1.0})
        %matrix = Constant(value=f32[2,2]{1.0, 2.0, -3.0, 0.25})
        %filters = Constant(value=f32[1,1,2,2]{1.0, 2.0, -3.0, 0.25})
        %scale = Constant(value=f32[]{0.03})
        %steps = Constant(value=f32[2]{0.03, 0.5})
        %other = Constant(value=f32[]{0.11})
        %i8 = Constant(value=i8[]{-9})
        %u8 = Constant(value=u8[]{100})
        %i16 = Constant(value=i16[]{0})
      )",
      absl::StrReplaceAll(body, {{"= Q(", "= QuantizeLinear("}, {"= D(", "= DequantizeLinear("}}),
      "\n return %y }"));
}

LowerOptions checked_lowering() {
  LowerOptions options;
  options.passes.backend = std::make_shared<Backend>(cpu::backend());
  options.passes.check = true;
  return options;
}

TEST(TfliteRules, EachIsTakenAndChecked) {
  std::set<std::string> covered;
  for (const auto& [names, body] : kRuleCases) {
    SCOPED_TRACE(names);
    const auto graph = rule_graph(body);
    const Target target =
        absl::StartsWith(names, "concat") ? tflite_micro_target() : tflite_target();
    LowerReport report;
    const auto lowered = lower(*graph, {target}, checked_lowering(), &report);
    EXPECT_OK(lowered);
    if (!lowered.ok()) continue;
    for (const Mismatch& mismatch : report.passes.mismatches)
      ADD_FAILURE() << mismatch.diagnostic.to_string();
    for (const Tally& tally : report.passes.rules) {
      if (tally.checked > 0 && absl::StrContains(names, tally.name)) covered.insert(tally.name);
    }
    // The kernels of integer ops are held to the runtimes instead.
    if (report.passes.integer_step_changes == 0) {
      EXPECT_THAT(graph_in(serialize_tflite(**lowered).value()),
                  HasSameResultsAs(*graph, cpu::backend()));
    }
  }
  const Target target = tflite_target();
  for (const auto* rules : {&target.lowerings(), &target.fusions()}) {
    for (const Rule& rule : *rules)
      EXPECT_TRUE(rule.contract == Contract::kLossy || covered.count(rule.name) > 0) << rule.name;
  }
}

TEST(IntegerRules, MakeWhatATargetAcceptsWithItsRounding) {
  Target chip("chip");
  chip.accept<Integer<Add>, Integer<Identity>, DequantizeLinear>();
  add_integer_rules(
      chip, [](const AnyAttributes& /*op*/, DType /*dtype*/) { return IntegerRounding::kToEven; });
  const auto graph =
      rule_graph("%0 = D(%bytes, %scale)\n %1 = Add(%0, %0)\n %y = Q(%1, %other, %i8)");
  LowerReport report;
  ASSERT_OK_AND_ASSIGN(const auto lowered, lower(*graph, {chip}, checked_lowering(), &report));
  ASSERT_THAT(lowered, HasOps({"IntegerAdd"}));
  EXPECT_THAT(report.passes.warnings, ElementsAre(HasSubstr("not bit-exact")));

  const AnyAttributes attributes = lowered->output(0)->producer()->any_attributes();
  ASSERT_TRUE(IntegerForm::is_declared_by(attributes.kind()));
  const IntegerForm form = *IntegerForm::of(attributes);
  EXPECT_EQ(form.float_op.kind(), kind_of<Add>());
  EXPECT_EQ(form.scaling.rounding, IntegerRounding::kToEven);
  EXPECT_EQ(form.scaling.output, (QuantizationParams{0.11F, -9}));
  EXPECT_EQ(form.attributes(), attributes);
  EXPECT_TRUE(form.scales_operand(1));
  EXPECT_FALSE(IntegerForm::of(form.float_op));
}

TEST(IntegerForms, KnowTheirWeightsAxisAndTheirRange) {
  EXPECT_EQ((IntegerForm{AnyAttributes(kind_of<Linear>()), {}}.weight_axis()), 0);
  EXPECT_EQ((IntegerForm{AnyAttributes(kind_of<MatMul>()), {}}.weight_axis()), -1);
  IntegerScaling relu6;
  relu6.output = {0.5, -3};
  relu6.min = 0;
  relu6.max = 6;
  EXPECT_THAT(relu6.range(DType::kI8), testing::Pair(-3, 9));
  EXPECT_THAT(IntegerScaling().range(DType::kU8), testing::Pair(0, 255));
}

// The check of a rule that rounds integers allows its steps, and no more.
TEST(IntegerRules, AreHeldToTheirSteps) {
  const auto mismatches = [](int64_t shift, int64_t steps) {
    Rule rule = Rule::of("shift", Contract::kIntegerSteps,
                         [=](const Integer<Identity>* op, Rewriter& rewriter) {
                           Integer<Identity>::Attributes shifted = op->attributes();
                           shifted.scaling.output.zero_point += shift;
                           return rewriter.replace_with(rewriter.apply<Integer<Add>>(
                               {op->operand(0), rewriter.constant(Tensor::scalar(int8_t{0}))},
                               {{}, shifted.scaling}));
                         });
    rule.max_integer_steps = steps;
    const auto graph = rule_graph("%y = IntegerIdentity(%bytes)");
    PassManager passes;
    passes.add(Pass::of_rules("mine", {rule}));
    return passes.run(*graph, "mine", checked_lowering().passes).value().mismatches.size();
  };
  EXPECT_EQ(mismatches(1, 1), 0);
  EXPECT_EQ(mismatches(2, 1), 1);
  EXPECT_EQ(mismatches(2, 2), 0);
}

}  // namespace
}  // namespace coco::test
