// Composite ops, found where an exporter spelled them out.
#include <algorithm>
#include <cmath>
#include <functional>

#include "coco/ir/graph/known_values.h"
#include "coco/ir/graph/shapes.h"
#include "coco/ir/ops/activation.h"
#include "coco/ir/ops/elementwise.h"
#include "coco/ir/ops/math.h"
#include "coco/ir/ops/normalization.h"
#include "coco/ir/ops/reduction.h"
#include "coco/ir/passes/internal/builtin_rules.h"
#include "coco/ir/passes/internal/rules/building.h"
#include "coco/ir/rewrite/match.h"
#include "coco/ir/rewrite/numbers.h"

namespace coco::builtin {
namespace {

using match::any;
using match::either_order;
using match::one_of;
using match::op;
using match::same;
using match::scalar;

using Pattern = std::function<bool(const Value*, Rewriter&)>;

// A scalar of higher rank in the pattern would have broadcast `x`.
bool keeps_rank(const Op* root, const Value* x, Rewriter& rewriter) {
  const Type& result = root->result()->type();
  return (x->type().has_rank() && result.has_rank() && x->type().rank() == result.rank()) ||
         rewriter.decline("the rank is not known to stay");
}

// x * (1 + gate) / 2, however the product is grouped. `gate` sets `x`.
bool recognize_gated(const Mul* root, const Pattern& gate, const Value* const& x,
                     Approximation approximation, Rewriter& rewriter) {
  const Pattern sum = either_order<Add>(gate, scalar(1));
  const Pattern half = scalar(0.5);
  const Pattern input = same(x);
  const auto times = [](const Pattern& a, const Pattern& b) { return either_order<Mul>(a, b); };
  const bool is_found = rewriter.matches(times(times(sum, input), half)) ||
                        rewriter.matches(times(times(sum, half), input)) ||
                        rewriter.matches(times(sum, times(input, half)));
  return is_found && keeps_rank(root, x, rewriter) &&
         rewriter.replace_with(rewriter.apply<Gelu>({x}, {approximation}));
}

// recognize-gelu:
//        x * (1 + Erf(x / sqrt(2))) * 0.5
//     => Gelu(x)
bool recognize_gelu(const Mul* root, Rewriter& rewriter) {
  const Value* x = nullptr;
  const auto scaled = one_of(op<Div>(any(x), scalar(std::sqrt(2.0))),
                             either_order<Mul>(any(x), scalar(std::sqrt(0.5))));
  return recognize_gated(root, op<Erf>(scaled), x, Approximation::kNone, rewriter);
}

// recognize-tanh-gelu:
//        x * (1 + Tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))) * 0.5
//     => Gelu(x, approximate=tanh)
bool recognize_tanh_gelu(const Mul* root, Rewriter& rewriter) {
  const Value* x = nullptr;
  const auto cube =
      one_of(op<Pow>(same(x), scalar(3)), either_order<Mul>(same(x), op<Mul>(same(x), same(x))));
  const auto cubic = either_order<Add>(any(x), either_order<Mul>(cube, scalar(0.044715)));
  return recognize_gated(root, op<Tanh>(either_order<Mul>(cubic, scalar(std::sqrt(M_2_PI)))), x,
                         Approximation::kTanh, rewriter);
}

// recognize-hard-sigmoid, also with another factor before the division:
//        Clip(x + 3, 0, 6) / 6
//     => HardSigmoid(x, alpha=1/6)
bool recognize_hard_sigmoid(const Op* root, Rewriter& rewriter) {
  const Value* x = nullptr;
  const Value* factor = nullptr;
  const Pattern gate = op<Clip>(either_order<Add>(any(x), scalar(3)), scalar(0), scalar(6));
  const auto is_sixth_of = [&](const Pattern& dividend) {
    return rewriter.matches(op<Div>(dividend, scalar(6))) ||
           rewriter.matches(either_order<Mul>(dividend, scalar(1.0 / 6)));
  };
  if (!is_sixth_of(gate) && !is_sixth_of(either_order<Mul>(gate, any(factor)))) return false;
  if (x->type().dtype() != DType::kF32 && x->type().dtype() != DType::kF16)
    return rewriter.decline("runtimes may lack a HardSigmoid for its element type");
  if (!keeps_rank(root, x, rewriter)) return false;
  const Value* result = rewriter.apply<HardSigmoid>({x}, {HardSwish::kSlope});
  return rewriter.replace_with(factor ? rewriter.apply<Mul>({factor, result}) : result);
}

// recognize-hard-swish:
//        x * HardSigmoid(x, alpha=1/6)
//     => HardSwish(x)
bool recognize_hard_swish(const Mul* /*root*/, Rewriter& rewriter) {
  const Value* x = nullptr;
  const HardSigmoid* gate = nullptr;
  if (!rewriter.matches(either_order<Mul>(any(x), op<HardSigmoid>(same(x)).as(gate)))) return false;
  if (gate->attributes().alpha != HardSwish::kSlope || gate->attributes().beta != 0.5F) {
    return rewriter.decline("the HardSigmoid has another slope or offset");
  }
  return rewriter.replace_with(rewriter.apply<HardSwish>({x}));
}

// The first axis, if the op averages that and all after it, and keeps them.
std::optional<size_t> trailing_axis(const ReduceMean* mean) {
  const std::optional<Integers> listed = as_static(operand_integers(mean, 1));
  const Type& type = mean->operand(0)->type();
  if (!listed || listed->empty() || !type.has_rank() || !mean->attributes().keepdims)
    return std::nullopt;
  const absl::StatusOr<Axes> axes = resolve_axes("axes", *listed, type.rank());
  if (!axes.ok() || *std::min_element(axes->begin(), axes->end()) + axes->size() != type.rank())
    return std::nullopt;
  return type.rank() - axes->size();
}

// recognize-layer-norm:
//        d / Sqrt(ReduceMean(d * d) + epsilon), where d = x - ReduceMean(x)
//     => LayerNorm(x, ones)
// With a scale of 1. The Mul and the Add that usually follow are then fused as affine ops.
bool recognize_layer_norm(const Div* root, Rewriter& rewriter) {
  const Value* x = nullptr;
  const Value* axes = nullptr;
  const Value* centred = root->operand(0);
  const ReduceMean* mean = nullptr;
  const ReduceMean* variance = nullptr;
  const Tensor* epsilon = nullptr;
  const auto square =
      one_of(op<Pow>(same(centred), scalar(2)), op<Mul>(same(centred), same(centred)));
  if (!rewriter.matches(
          op<Div>(op<Sub>(any(x), op<ReduceMean>(same(x), any(axes)).as(mean)).shared(),
                  op<Sqrt>(either_order<Add>(op<ReduceMean>(square, any(axes)).as(variance),
                                             match::constant(epsilon)))))) {
    return false;
  }
  const std::optional<size_t> axis = trailing_axis(mean);
  if (!axis || axis != trailing_axis(variance))
    return rewriter.decline("the means are not over the same last axes");
  if (epsilon->num_elements() != 1 || epsilon->dtype() != DType::kF32)
    return rewriter.decline("epsilon is not one f32");
  if (!keeps_rank(root, x, rewriter)) return false;

  const Shape normalized(x->type().shape().begin() + *axis, x->type().shape().end());
  const std::optional<Integers> sizes = as_static(normalized);
  const Dim bytes = product(normalized) * 4;
  if (!bytes.is_static() || !sizes || bytes == 0)
    return rewriter.decline("the normalised axes are not fixed, or are empty");
  if (!rewriter.may_add_weights(bytes.value())) return false;
  const Tensor ones =
      from_doubles(DType::kF32, *sizes, std::vector<double>(product(normalized).value(), 1));
  LayerNorm::Attributes attributes;
  attributes.axis = -static_cast<int64_t>(normalized.size());
  attributes.epsilon = epsilon->values<float>()[0];
  return rewriter.replace_with(rewriter.apply<LayerNorm>({x, rewriter.constant(ones)}, attributes));
}

}  // namespace

std::vector<Rule> recognition_rules() {
  return {
      Rule::of("recognize-gelu", Contract::kRounding, recognize_gelu),
      Rule::of("recognize-tanh-gelu", Contract::kRounding, recognize_tanh_gelu),
      Rule::of_any<Div, Mul>("recognize-hard-sigmoid", Contract::kRounding, recognize_hard_sigmoid),
      Rule::of("recognize-hard-swish", Contract::kRounding, recognize_hard_swish),
      Rule::of("recognize-layer-norm", Contract::kRounding, recognize_layer_norm),
  };
}

}  // namespace coco::builtin
