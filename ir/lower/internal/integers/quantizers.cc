#include "coco/ir/lower/internal/integers/quantizers.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/known_values.h"
#include "coco/ir/rewrite/numbers.h"

namespace coco::lowering {

std::optional<LinearScales> LinearScales::of(const Op* op) {
  const bool quantizes = isa<QuantizeLinear>(op);
  const Type& real = (quantizes ? op->operand(0) : op->result())->type();
  const DType dtype = (quantizes ? op->result() : op->operand(0))->type().dtype();
  const Tensor* scales = constant_of(op->operand(QuantizeLinear::kScale));
  const Value* zero_points = op->operand(QuantizeLinear::kZeroPoint);
  const AnyAttributes attributes = op->any_attributes();
  if (!scales || scales->dtype() != DType::kF32 || scales->num_elements() == 0 ||
      real.dtype() != DType::kF32 || (zero_points && !constant_of(zero_points)) ||
      !(kQuantizedTypes | DTypeSet{DType::kI32}).contains(dtype) ||
      attributes.find("block_size") != 0)
    return std::nullopt;
  const absl::Span<const float> values = scales->values<float>();
  const double zero_point = zero_points ? to_doubles(*constant_of(zero_points)).at(0) : 0;
  const auto is_positive = [](float scale) { return std::isnormal(scale) && scale > 0; };
  if (!std::all_of(values.begin(), values.end(), is_positive) ||
      (zero_points && !is_splat_of(zero_points, zero_point)))
    return std::nullopt;
  const QuantizationParams first{values[0], static_cast<int64_t>(zero_point)};
  if (values.size() == 1) return LinearScales{first, {}, 0};
  if (!real.has_rank()) return std::nullopt;
  return LinearScales{
      first, *scales,
      resolve_axis(*attributes.find("axis")->get<int64_t>(), real.rank()).value_or(0)};
}

const Value* integer_constant(Rewriter& rewriter, int64_t value, DType dtype) {
  Tensor tensor;
  dispatch<kQuantizedTypes>(
      dtype, [&](auto zero) { tensor = Tensor::scalar(static_cast<decltype(zero)>(value)); });
  return rewriter.constant(std::move(tensor));
}

const Value* rescaled(Rewriter& rewriter, const Value* x, const QuantizationParams& from,
                      const QuantizationParams& to, DType dtype, const RoundingChoice& rounding) {
  if (from == to && dtype == x->type().dtype()) return x;
  IntegerScaling scaling{from, {}, {}, to, dtype};
  scaling.rounding = rounding(AnyAttributes(kind_of<Identity>()), x->type().dtype());
  return rewriter.apply<Rescale>({x}, {{}, scaling});
}

const Value* with_other_sign(Rewriter& rewriter, const Value* x, QuantizationParams& quantization,
                             const RoundingChoice& rounding) {
  const bool is_signed = x->type().dtype() == DType::kI8;
  const QuantizationParams old = quantization;
  quantization.zero_point += is_signed ? 128 : -128;
  return rescaled(rewriter, x, old, quantization, is_signed ? DType::kU8 : DType::kI8, rounding);
}

std::vector<Rule> step_rules(const std::string& name,
                             const std::function<bool(const OpKind&)>& admits,
                             const std::function<bool(const Op*, Rewriter&)>& rewrite) {
  constexpr int64_t kStepsOf16Bits = 64;
  const auto for_width = [&](bool is_short) {
    return [=](const Op* op, Rewriter& rewriter) {
      return (op->result()->type().dtype() == DType::kI16) == is_short && rewrite(op, rewriter);
    };
  };
  Rule wide = Rule::of_kinds(name + "-16", Contract::kIntegerSteps, admits, for_width(true));
  wide.max_integer_steps = kStepsOf16Bits;
  return {Rule::of_kinds(name, Contract::kIntegerSteps, admits, for_width(false)), std::move(wide)};
}

}  // namespace coco::lowering
