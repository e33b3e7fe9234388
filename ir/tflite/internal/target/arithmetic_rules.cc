// Layers and functions, as those that TFLite has.
#include <algorithm>
#include <cmath>
#include <limits>

#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/known_values.h"
#include "coco/ir/ops/builtin_ops.h"
#include "coco/ir/ops/integer.h"
#include "coco/ir/rewrite/building.h"
#include "coco/ir/tflite/internal/target/rules.h"

namespace coco::internal::tflite {
namespace {

// crop-after-conv-transpose:
//        ConvTranspose2D(x, w, padding=[1,1,1,1])
//     => Slice(ConvTranspose2D(x, w), [1,1], [-1,-1])
bool crop_after_conv_transpose(const ChannelsLast<ConvTranspose2D>* op, Rewriter& rewriter) {
  ConvTranspose2D::Attributes whole = op->attributes();
  if (whole.padding == Padding2D{0, 0, 0, 0} || !whole.output_shape.empty()) return false;
  const std::vector<int64_t> starts = {whole.padding[0], whole.padding[1]};
  std::vector<int64_t> ends(2);
  for (const size_t axis : {0, 1}) {
    const int64_t excess = whole.padding[2 + axis] - whole.output_padding[axis];
    ends[axis] = excess > 0 ? -excess : std::numeric_limits<int64_t>::max();
    whole.output_padding[axis] = std::max<int64_t>(-excess, 0);
  }
  whole.padding = {};
  const Value* y = rewriter.apply<ChannelsLast<ConvTranspose2D>>(
      {op->operand(0), op->operand(1), op->operand(2)}, whole);
  return rewriter.replace_with(rewriter.apply<Slice>({y, integers_constant(rewriter, starts),
                                                      integers_constant(rewriter, ends),
                                                      integers_constant(rewriter, {1, 2})}));
}

// hard-sigmoid-as-relu6, whose Clip is fused into the Add:
//        HardSigmoid(x, alpha=1/6, beta=1/2)
//     => Clip(x + 3, 0, 6) * (1/6)
bool hard_sigmoid_as_relu6(const HardSigmoid* op, Rewriter& rewriter) {
  const Value* x = op->operand(0);
  const auto number = [&](double value) { return scalar_constant(rewriter, value, x); };
  const float slope = op->attributes().alpha;
  const Value* y = slope == HardSwish::kSlope ? x : rewriter.apply<Mul>({x, number(6.0 * slope)});
  y = rewriter.apply<Clip>(
      {rewriter.apply<Add>({y, number(6.0 * op->attributes().beta)}), number(0), number(6)});
  return rewriter.replace_with(rewriter.apply<Mul>({y, number(1.0 / 6)}));
}

// erf-as-gelu. Near 0, where that would cancel, two terms of its series are within rounding:
//        Erf(x)
//     => 2 * Gelu(y) / y - 1, where y = sqrt(2) * x
bool erf_as_gelu(const Erf* op, Rewriter& rewriter) {
  const auto number = [&](double value) {
    return scalar_constant(rewriter, value, op->operand(0));
  };
  const Value* x = rewriter.apply<Clip>({op->operand(0), number(-8), number(8)});
  const Value* y = rewriter.apply<Mul>({x, number(std::sqrt(2.0))});
  const Value* half = rewriter.apply<Div>({rewriter.apply<Gelu>({y}), y});
  const Value* far = rewriter.apply<Sub>({rewriter.apply<Add>({half, half}), number(1)});
  const Value* square = rewriter.apply<Mul>({x, x});
  const Value* slope = rewriter.apply<Sub>(
      {number(M_2_SQRTPI), rewriter.apply<Mul>({square, number(M_2_SQRTPI / 3)})});
  return rewriter.replace_with(rewriter.apply<Where>(
      {rewriter.apply<Less>({square, number(0x1p-8)}), rewriter.apply<Mul>({x, slope}), far}));
}

// tan-as-quotient:
//        Tan(x)
//     => Sin(x) / Cos(x)
bool tan_as_quotient(const Tan* op, Rewriter& rewriter) {
  const Value* x = op->operand(0);
  return rewriter.replace_with(
      rewriter.apply<Div>({rewriter.apply<Sin>({x}), rewriter.apply<Cos>({x})}));
}

// is-inf-as-equal:
//        IsInf(x)
//     => Equal(Abs(x), inf)
bool is_inf_as_equal(const IsInf* op, Rewriter& rewriter) {
  const auto [negative, positive] = op->attributes();
  const Value* x = op->operand(0);
  if (x->type().dtype() != DType::kF32 || (!negative && !positive)) return false;
  const float infinity = (positive ? 1.0F : -1.0F) * std::numeric_limits<float>::infinity();
  return rewriter.replace_with(
      rewriter.apply<Equal>({negative && positive ? rewriter.apply<Abs>({x}) : x,
                             rewriter.constant(Tensor::scalar(infinity))}));
}

// pow-in-one-type:
//        Pow(x: f32, n: i64)
//     => Pow(x, Cast(n, to=f32))
bool pow_in_one_type(const Pow* op, Rewriter& rewriter) {
  if (op->operand(0)->type().dtype() != DType::kF32 ||
      op->operand(1)->type().dtype() == DType::kF32)
    return false;
  return rewriter.replace_with(
      rewriter.apply<Pow>({op->operand(0), rewriter.apply<Cast>({op->operand(1)}, {DType::kF32})}));
}

// log-sum-exp-as-arithmetic, whose Clip keeps a row of -inf from becoming NaN:
//        ReduceLogSumExp(x)
//     => Log(ReduceSum(Exp(x - m))) + m, where m = Clip(ReduceMax(x))
bool log_sum_exp_as_arithmetic(const ReduceLogSumExp* op, Rewriter& rewriter) {
  const Value* x = op->operand(0);
  if (x->type().dtype() != DType::kF32) return false;
  const auto reduced = [&](const OpKind& kind, const Value* y, bool keepdims) {
    const AnyAttributes own = *AnyAttributes::from_list(kind, op->any_attributes().list());
    return rewriter.create(*own.with({{"keepdims", keepdims}}), {y, op->operand(1)})->result();
  };
  constexpr double kLargest = std::numeric_limits<float>::max();
  const Value* most = rewriter.apply<Clip>({reduced(kind_of<ReduceMax>(), x, true),
                                            scalar_constant(rewriter, -kLargest, x),
                                            scalar_constant(rewriter, kLargest, x)});
  const bool keeps = op->attributes().keepdims;
  const Value* sum =
      reduced(kind_of<ReduceSum>(), rewriter.apply<Exp>({rewriter.apply<Sub>({x, most})}), keeps);
  return rewriter.replace_with(rewriter.apply<Add>(
      {rewriter.apply<Log>({sum}), keeps ? most : reduced(kind_of<ReduceMax>(), most, false)}));
}

// compare-in-i32:
//        Less(a: u8, b: u8)
//     => Less(Cast(a, to=i32), Cast(b, to=i32))
bool compare_in_i32(const Op* op, Rewriter& rewriter) {
  if (!kQuantizedTypes.contains(op->operand(0)->type().dtype())) return false;
  const auto widened = [&](size_t side) {
    return rewriter.apply<Cast>({op->operand(side)}, {DType::kI32});
  };
  return replace_with_op(rewriter, op->any_attributes(), {widened(0), widened(1)});
}

}  // namespace

std::vector<Rule> arithmetic_lowerings() {
  constexpr Contract kRounding = Contract::kRounding;
  return {
      Rule::of("crop-after-conv-transpose", kRounding, crop_after_conv_transpose),
      Rule::of("hard-sigmoid-as-relu6", kRounding, hard_sigmoid_as_relu6),
      Rule::of("erf-as-gelu", kRounding, erf_as_gelu),
      Rule::of("tan-as-quotient", kRounding, tan_as_quotient),
      Rule::of("is-inf-as-equal", Contract::kExact, is_inf_as_equal),
      Rule::of("pow-in-one-type", kRounding, pow_in_one_type),
      Rule::of("log-sum-exp-as-arithmetic", kRounding, log_sum_exp_as_arithmetic),
      Rule::of_any<Equal, Less, LessOrEqual, Greater, GreaterOrEqual>(
          "compare-in-i32", Contract::kExact, compare_in_i32),
  };
}

}  // namespace coco::internal::tflite
