// Wrong rules of the kinds that optimisers have shipped, planted among the good ones.
#include <string>
#include <vector>

#include "coco/ir/script/script.h"
#include "same_results.h"

namespace coco {
namespace {

const Value* input_of(const Op* op) { return op->operand(0); }

// T(First(x)) becomes x.
template <class First>
bool cancel(const Op* op, Rewriter& rewriter) {
  const auto* first = rewriter.producer<First>(input_of(op));
  return first && rewriter.replace_with(input_of(first));
}

// The Pad in the cases below adds one on each side.
template <class Pool>
bool absorb_pad(const Op* op, Rewriter& rewriter) {
  const auto* pad = rewriter.producer<Pad>(input_of(op));
  auto attributes = cast<Pool>(op)->attributes();
  attributes.padding = {1, 1};
  return pad && rewriter.replace_with(rewriter.apply<Pool>({input_of(pad)}, attributes));
}

bool norm_on_the_wrong_axis(const Op* op, Rewriter& rewriter) {
  const auto* conv = rewriter.producer<ConvTranspose1D>(input_of(op));
  if (!conv) return false;
  const Value* scale =
      rewriter.constant(*constant_of(op->operand(BatchNorm::kScale))->reshape({2, 1, 1}));
  return rewriter.replace_with(rewriter.apply<ConvTranspose1D>(
      {input_of(conv), rewriter.apply<Mul>({conv->operand(1), scale})}));
}

bool swap_operands(const Op* op, Rewriter& rewriter) {
  return op->operand(0)->index() == 0 &&
         rewriter.replace_with(rewriter.apply<MatMul>({op->operand(1), op->operand(0)}));
}

bool drop(const Op* op, Rewriter& rewriter) { return rewriter.replace_with(input_of(op)); }

bool becomes_zero(const Op* /*op*/, Rewriter& rewriter) {
  return rewriter.replace_with(rewriter.constant(*Tensor::zeros(DType::kF32, {32})));
}

bool divide_first(const Op* op, Rewriter& rewriter) {
  const auto* product = rewriter.producer<Mul>(input_of(op));
  return product &&
         rewriter.replace_with(rewriter.apply<Mul>(
             {rewriter.apply<Div>({input_of(product), op->operand(1)}), product->operand(1)}));
}

void expect_each_named(absl::Span<const std::pair<Rule, const char*>> planted) {
  const PassOptions options = test::checked();
  for (const auto& [rule, definition] : planted) {
    SCOPED_TRACE(rule.name);
    CompilationUnit unit;
    ASSERT_OK(define(unit, absl::StrCat("def f", definition), {}, {"net.py"}));
    const std::shared_ptr<const Graph> original = *unit.graph_of("f");
    const std::unique_ptr<Graph> graph = original->clone();
    PassManager manager = builtin_passes();
    std::vector<Rule> rules = {rule};
    for (const Pass& pass : manager.passes())
      rules.insert(rules.end(), pass.rules.begin(), pass.rules.end());
    manager.add(Pass::of_rules("all", rules));

    ASSERT_OK_AND_ASSIGN(const PassReport report, manager.run(*graph, "all", options));
    ASSERT_EQ(report.mismatches.size(), 1);
    const Mismatch& mismatch = report.mismatches[0];
    EXPECT_EQ(mismatch.rule, rule.name);
    EXPECT_THAT(mismatch.diagnostic.to_string(),
                testing::AllOf(testing::StartsWith("net.py:1:"), testing::HasSubstr(rule.name)));
    EXPECT_GT(test::expect_same_results(*original, *graph, *options.backend), 0);

    // The reproducer shows the fault with no inputs given.
    ASSERT_OK_AND_ASSIGN(const auto code, Code::compile(*mismatch.reproducer, *options.backend));
    ASSERT_OK_AND_ASSIGN(const std::vector<Datum> sides, code->run({}));
    EXPECT_NE(sides[0].tensor(), sides[1].tensor());
  }
}

TEST(CheckedModeTest, NamesEachWrongRule) {
  constexpr Contract kExact = Contract::kExact;
  constexpr Contract kRounding = Contract::kRounding;
  const std::pair<Rule, const char*> planted[] = {
      {Rule::of_any<MaxPool1D>("zero-pad-into-max-pool", kExact, absorb_pad<MaxPool1D>),
       "(x: f32[1,2,6]): return MaxPool1D(Pad(x, [0,0,1,0,0,1]), window=2)"},
      {Rule::of_any<AvgPool1D>("pad-left-out-of-the-average", kRounding, absorb_pad<AvgPool1D>),
       "(x: f32[N,2,6]): return AvgPool1D(Pad(x, [0,0,1,0,0,1]), window=2)"},
      {Rule::of_any<BatchNorm>("norm-on-the-wrong-axis", kRounding, norm_on_the_wrong_axis),
       "(x: f32[1,2,3]): return BatchNorm(ConvTranspose1D(x, random([2,2,1])), *([1,3], [0,0], "
       "[0,0], [1,1]))"},
      {Rule::of_any<Cast>("drop-cast-pair", kExact, cancel<Cast>),
       "(x: f32[8]): return Cast(Cast(x, to=f16), to=f32)"},
      {Rule::of_any<Transpose>("transposes-cancel", kExact, cancel<Transpose>),
       "(x: f32[2,2,2]): return Transpose(Transpose(x, perm=[1,2,0]), perm=[1,2,0])"},
      {Rule::of_any<Slice>("same-shape-means-idle", kExact, drop),
       "(x: f32[4]): return Slice(x, [-1], [-9], [0], [-1])"},
      {Rule::of_any<MatMul>("products-commute", kRounding, swap_operands),
       "(a: f32[3,3], b: f32[3,3]): return a @ b"},
      {Rule::of_any<Add>("adding-zero-is-exact", kExact, drop), "(x: f32[32]): return x + 0"},
      {Rule::of_any<Sub>("x-minus-x-is-zero", kExact, becomes_zero), "(x: f32[32]): return x - x"},
      {Rule::of_any<Div>("divide-integers-first", kExact, divide_first),
       "(x: i32[32]): return Div(x * 3, 2)"},
      {Rule::of_any<Slice>("batch-is-at-most-one", kExact, drop),
       "(x: f32[N,2]): return Slice(x, [0], [1])"},
      {Rule::of_any<Pow>("root-of-square", kRounding, cancel<Mul>),
       "(x: f32[8]): return (x * x) ** 0.5"},
  };
  expect_each_named(planted);
}

// T(x, ...) becomes To(x).
template <class To>
bool simplify_to(const Op* op, Rewriter& rewriter) {
  return rewriter.replace_with(rewriter.apply<To>({input_of(op)}));
}

bool spell_softplus(const Op* op, Rewriter& rewriter) {
  const Value* one = rewriter.constant(Tensor::scalar(1.0F));
  return rewriter.replace_with(
      rewriter.apply<Log>({rewriter.apply<Add>({rewriter.apply<Exp>({input_of(op)}), one})}));
}

bool spell_softmax(const Op* op, Rewriter& rewriter) {
  const Value* powers = rewriter.apply<Exp>({input_of(op)});
  return rewriter.replace_with(rewriter.apply<Div>({powers, rewriter.apply<ReduceSum>({powers})}));
}

bool unclamp(const Op* op, Rewriter& rewriter) {
  const HardSigmoid::Attributes& line = cast<HardSigmoid>(op)->attributes();
  const Value* sloped =
      rewriter.apply<Mul>({input_of(op), rewriter.constant(Tensor::scalar(line.alpha))});
  return rewriter.replace_with(
      rewriter.apply<Add>({sloped, rewriter.constant(Tensor::scalar(line.beta))}));
}

bool drop_after_product(const Op* op, Rewriter& rewriter) {
  return rewriter.producer<Mul>(input_of(op)) && drop(op, rewriter);
}

bool blur_equality(const Op* op, Rewriter& rewriter) {
  return rewriter.replace_with(rewriter.apply<Greater>({input_of(op), op->operand(1)}));
}

bool drop_epsilon(const Op* op, Rewriter& rewriter) {
  LayerNorm::Attributes attributes = cast<LayerNorm>(op)->attributes();
  return std::exchange(attributes.epsilon, 0) != 0 &&
         rewriter.replace_with(
             rewriter.apply<LayerNorm>({input_of(op), op->operand(1)}, attributes));
}

// Each is right, to within rounding, on ordinary inputs from -4 to 4.
TEST(CheckedModeTest, NamesEachRuleThatIsWrongOnlyFarFromOrdinaryValues) {
  constexpr Contract kRounding = Contract::kRounding;
  const std::pair<Rule, const char*> planted[] = {
      {Rule::of_any<Clip>("relu6-is-relu", kRounding, simplify_to<ReLU>),
       "(x: f32[N,8]): return Clip(x, 0, 6)"},
      {Rule::of_any<Clip>("scalar-relu6-is-relu", Contract::kExact, drop),
       "(x: f32[]): return Clip(x, -9, 9)"},
      {Rule::of_any<Clip>("half-relu6-is-relu", kRounding, simplify_to<ReLU>),
       "(x: f16[2]): return Clip(x, 0, 6)"},
      {Rule::of_any<Min>("nothing-reaches-a-billion", kRounding, drop),
       "(x: f32[8]): return Min(x, 1e9)"},
      {Rule::of_any<Max>("nothing-is-very-negative", kRounding, drop),
       "(x: f32[2,9]): return Max(x, full([9], -300.0))"},
      {Rule::of_any<Clip>("scaled-input-stays-in-range", kRounding, drop_after_product),
       "(x: f32[8]): return Clip(x * 1e-7, -1, 1)"},
      {Rule::of_any<HardSigmoid>("hard-sigmoid-is-a-line", kRounding, unclamp),
       "(x: f32[8]): return HardSigmoid(x, alpha=0.001)"},
      {Rule::of_any<ThresholdedReLU>("threshold-is-never-met", kRounding, becomes_zero),
       "(x: f32[32]): return ThresholdedReLU(x, alpha=20)"},
      {Rule::of_any<Softplus>("softplus-overflows", kRounding, spell_softplus),
       "(x: f32[8]): return Softplus(x)"},
      {Rule::of_any<Softmax>("softmax-overflows", kRounding, spell_softmax),
       "(x: f32[8]): return Softmax(x)"},
      {Rule::of_any<GreaterOrEqual>("nothing-equals-the-bound", kRounding, blur_equality),
       "(x: f32[3]): return GreaterOrEqual(x, 12.5)"},
      {Rule::of_any<Cast>("integers-fit-a-byte", kRounding, cancel<Cast>),
       "(x: i32[8]): return Cast(Cast(x, to=i8), to=i32)"},
      {Rule::of_any<Clip>("indices-are-small", kRounding, drop),
       "(x: i64[4]): return Clip(x, -50, 511)"},
      {Rule::of_any<LayerNorm>("epsilon-is-nothing", kRounding, drop_epsilon),
       "(x: f32[64]): return LayerNorm(x, full([64], 1.0))"},
  };
  expect_each_named(planted);
}

bool stabilize_softplus(const Op* op, Rewriter& rewriter) {
  const Value* x = nullptr;
  return rewriter.matches(
             match::op<Log>(match::op<Add>(match::op<Exp>(match::any(x)), match::scalar(1)))) &&
         op->has_uses() && rewriter.replace_with(rewriter.apply<Softplus>({x}));
}

bool divide_by_multiplying(const Op* op, Rewriter& rewriter) {
  const auto* quotient = rewriter.producer<Div>(input_of(op));
  return quotient &&
         rewriter.replace_with(rewriter.apply<Sin>({rewriter.apply<Mul>(
             {input_of(quotient), rewriter.apply<Reciprocal>({quotient->operand(1)})})}));
}

TEST(CheckedModeTest, DoesNotBlameARuleForWhatTheOriginalLosesFarOut) {
  const std::pair<Rule, const char*> right[] = {
      {Rule::of_any<Log>("stabilize", Contract::kRounding, stabilize_softplus),
       "def f(x: f32[8]): return Log(Exp(x) + 1)"},
      {Rule::of_any<Sin>("reciprocal", Contract::kRounding, divide_by_multiplying),
       "def f(x: f32[64]): return Sin(x / 3)"},
  };
  for (const auto& [rule, source] : right) {
    CompilationUnit unit;
    ASSERT_OK(define(unit, source));
    PassContext context(test::checked());
    ASSERT_OK(apply_rules(*(*unit.graph_of("f"))->clone(), {rule}, context));
    EXPECT_EQ(context.tally(rule.name).checked, 1) << rule.name;
  }
}

}  // namespace
}  // namespace coco
