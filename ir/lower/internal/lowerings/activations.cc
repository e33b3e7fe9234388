// Activations, from simpler ones.
#include <algorithm>
#include <vector>

#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/known_values.h"
#include "coco/ir/graph/shapes.h"
#include "coco/ir/lower/internal/lowerings/lowerings.h"
#include "coco/ir/lower/internal/shared/building.h"
#include "coco/ir/ops/builtin_ops.h"

namespace coco::lowering {
namespace {

const Value* negative_part(Rewriter& rewriter, const Value* x) {
  return with_number<Min>(rewriter, x, 0);
}

// relu-as-max:
//        ReLU(x)
//     => Max(x, 0)
bool relu_as_max(const ReLU* op, Rewriter& rewriter) {
  return rewriter.replace_with(with_number<Max>(rewriter, op->operand(0), 0));
}

// relu-as-clip:
//        ReLU(x)
//     => Clip(x, 0)
bool relu_as_clip(const ReLU* op, Rewriter& rewriter) {
  return rewriter.replace_with(with_number<Clip>(rewriter, op->operand(0), 0));
}

// bound-as-relu:
//        Min(x, 0)
//     => -ReLU(-x)
bool bound_as_relu(const Op* op, Rewriter& rewriter) {
  if (op->num_operands() != 2 || !is_splat_of(op->operand(1), 0) ||
      !kFloatTypes.contains(op->result()->type().dtype()) ||
      !broadcasts_to(op->operand(1)->type(), op->operand(0)->type()))
    return false;
  const double sign = isa<Max>(op) ? 1 : -1;
  const Value* y = rewriter.apply<ReLU>({times(rewriter, op->operand(0), sign)});
  return rewriter.replace_with(times(rewriter, y, sign));
}

// bound-as-clip:
//        Min(x, 6)
//     => Clip(x, max=6)
bool bound_as_clip(const Op* op, Rewriter& rewriter) {
  if (op->num_operands() != 2 || op->operand(1)->type() != Type(op->result()->type().dtype(), {}) ||
      !constant_of(op->operand(1)))
    return false;
  const Value* bound = op->operand(1);
  return rewriter.replace_with(rewriter.apply<Clip>(
      {op->operand(0), isa<Max>(op) ? bound : nullptr, isa<Max>(op) ? nullptr : bound}));
}

// clip-as-bounds:
//        Clip(x, low, high)
//     => Min(Max(x, low), high)
bool clip_as_bounds(const Clip* op, Rewriter& rewriter) {
  const Value* y = op->operand(Clip::kX);
  for (const size_t side : {Clip::kMin, Clip::kMax}) {
    if (!op->operand(side)) continue;
    const Value* bound = reshaped(rewriter, op->operand(side), {});
    y = side == Clip::kMin ? rewriter.apply<Max>({y, bound}) : rewriter.apply<Min>({y, bound});
  }
  return rewriter.replace_with(y);
}

// leaky-relu-as-prelu:
//        LeakyReLU(x, alpha)
//     => PReLU(x, alpha)
bool leaky_relu_as_prelu(const LeakyReLU* op, Rewriter& rewriter) {
  return rewriter.replace_with(
      with_number<PReLU>(rewriter, op->operand(0), op->attributes().alpha));
}

// prelu-as-arithmetic:
//        PReLU(x, slope)
//     => Max(x, 0) + Min(x, 0) * slope
bool prelu_as_arithmetic(const PReLU* op, Rewriter& rewriter) {
  const Value* x = op->operand(0);
  const Value* below = rewriter.apply<Mul>({negative_part(rewriter, x), op->operand(1)});
  return rewriter.replace_with(rewriter.apply<Add>({with_number<Max>(rewriter, x, 0), below}));
}

// elu-as-arithmetic, also for Selu and Celu:
//        Elu(x, alpha)
//     => Max(x, 0) + (Exp(Min(x, 0)) - 1) * alpha
bool elu_as_arithmetic(const Op* op, Rewriter& rewriter) {
  const Value* x = at_least_f32(rewriter, op->operand(0));
  const double alpha = *op->any_attributes().find("alpha")->get<float>();
  if (isa<Celu>(op) && !(alpha > 0)) return rewriter.decline("its alpha is not above 0");
  const Value* exponent =
      times(rewriter, negative_part(rewriter, x), isa<Celu>(op) ? 1 / alpha : 1);
  const Value* below = with_number<Add>(rewriter, rewriter.apply<Exp>({exponent}), -1);
  const Value* y =
      rewriter.apply<Add>({with_number<Max>(rewriter, x, 0), times(rewriter, below, alpha)});
  return rewriter.replace_with(
      times(rewriter, y, isa<Selu>(op) ? cast<Selu>(op)->attributes().gamma : 1));
}

// threshold-as-where:
//        ThresholdedReLU(x, alpha)
//     => Where(x > alpha, x, 0)
bool threshold_as_where(const ThresholdedReLU* op, Rewriter& rewriter) {
  const Value* x = op->operand(0);
  if (bit_width(x->type().dtype()) < 32)
    return rewriter.decline("its type may not hold the threshold");
  const Value* passes = with_number<Greater>(rewriter, x, op->attributes().alpha);
  return rewriter.replace_with(rewriter.apply<Where>({passes, x, scalar_constant(rewriter, 0, x)}));
}

// hard-sigmoid-as-clip:
//        HardSigmoid(x, alpha, beta)
//     => Clip(x * alpha + beta, 0, 1)
bool hard_sigmoid_as_clip(const HardSigmoid* op, Rewriter& rewriter) {
  const Value* x = op->operand(0);
  const Value* line =
      with_number<Add>(rewriter, times(rewriter, x, op->attributes().alpha), op->attributes().beta);
  return rewriter.replace_with(rewriter.apply<Clip>(
      {line, scalar_constant(rewriter, 0, x), scalar_constant(rewriter, 1, x)}));
}

// sigmoid-as-exp:
//        Sigmoid(x)
//     => 1 / (Exp(-x) + 1)
bool sigmoid_as_exp(const Sigmoid* op, Rewriter& rewriter) {
  const Value* power =
      rewriter.apply<Exp>({times(rewriter, at_least_f32(rewriter, op->operand(0)), -1)});
  return rewriter.replace_with(rewriter.apply<Reciprocal>({with_number<Add>(rewriter, power, 1)}));
}

// sigmoid-as-tanh:
//        Sigmoid(x)
//     => Tanh(x / 2) / 2 + 1 / 2
bool sigmoid_as_tanh(const Sigmoid* op, Rewriter& rewriter) {
  const Value* y =
      rewriter.apply<Tanh>({times(rewriter, at_least_f32(rewriter, op->operand(0)), 0.5)});
  return rewriter.replace_with(with_number<Add>(rewriter, times(rewriter, y, 0.5), 0.5));
}

// tanh-as-sigmoid:
//        Tanh(x)
//     => Sigmoid(2 * x) * 2 - 1
bool tanh_as_sigmoid(const Tanh* op, Rewriter& rewriter) {
  const Value* y =
      rewriter.apply<Sigmoid>({times(rewriter, at_least_f32(rewriter, op->operand(0)), 2)});
  return rewriter.replace_with(with_number<Add>(rewriter, times(rewriter, y, 2), -1));
}

// The plain formula would overflow. The last term gives back what adding 1 rounds away.
//
// softplus-as-arithmetic:
//        Softplus(x)
//     => Max(x, 0) + Log(e + 1) + (e + (1 - (e + 1))), where e = Exp(-Abs(x))
bool softplus_as_arithmetic(const Softplus* op, Rewriter& rewriter) {
  const Value* x = op->operand(0);
  const Value* power = rewriter.apply<Exp>({times(rewriter, rewriter.apply<Abs>({x}), -1)});
  const Value* sum = with_number<Add>(rewriter, power, 1);
  const Value* lost =
      rewriter.apply<Add>({power, with_number<Add>(rewriter, times(rewriter, sum, -1), 1)});
  const Value* rest = rewriter.apply<Add>({rewriter.apply<Log>({sum}), lost});
  return rewriter.replace_with(rewriter.apply<Add>({with_number<Max>(rewriter, x, 0), rest}));
}

// softsign-as-arithmetic:
//        Softsign(x)
//     => x / (Abs(x) + 1)
bool softsign_as_arithmetic(const Softsign* op, Rewriter& rewriter) {
  const Value* x = op->operand(0);
  return rewriter.replace_with(
      rewriter.apply<Div>({x, with_number<Add>(rewriter, rewriter.apply<Abs>({x}), 1)}));
}

}  // namespace

// Those that only compare are not exact either, since the sign of a zero may differ.
std::vector<Rule> activation_rules() {
  constexpr Contract kRounding = Contract::kRounding;
  return {
      Rule::of("relu-as-max", kRounding, relu_as_max),
      Rule::of("relu-as-clip", kRounding, relu_as_clip),
      Rule::of_any<Min, Max>("bound-as-relu", kRounding, bound_as_relu),
      Rule::of_any<Min, Max>("bound-as-clip", kRounding, bound_as_clip),
      Rule::of("clip-as-bounds", kRounding, clip_as_bounds),
      Rule::of("leaky-relu-as-prelu", kRounding, leaky_relu_as_prelu),
      Rule::of("prelu-as-arithmetic", kRounding, prelu_as_arithmetic),
      Rule::of_any<Elu, Selu, Celu>("elu-as-arithmetic", kRounding, elu_as_arithmetic),
      Rule::of("threshold-as-where", Contract::kExact, threshold_as_where),
      Rule::of("hard-sigmoid-as-clip", kRounding, hard_sigmoid_as_clip),
      Rule::of("sigmoid-as-exp", kRounding, sigmoid_as_exp),
      Rule::of("sigmoid-as-tanh", kRounding, sigmoid_as_tanh),
      Rule::of("tanh-as-sigmoid", kRounding, tanh_as_sigmoid),
      Rule::of("softplus-as-arithmetic", kRounding, softplus_as_arithmetic),
      Rule::of("softsign-as-arithmetic", kRounding, softsign_as_arithmetic),
  };
}

}  // namespace coco::lowering
