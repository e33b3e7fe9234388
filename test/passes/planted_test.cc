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

}  // namespace
}  // namespace coco
