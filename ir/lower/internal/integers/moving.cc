// Bringing quantisers and DequantizeLinears up to the ops that compute. These rules keep every bit.
#include <algorithm>
#include <cmath>
#include <limits>

#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/known_values.h"
#include "coco/ir/lower/internal/integers/quantizers.h"
#include "coco/ir/rewrite/building.h"
#include "coco/ir/rewrite/numbers.h"

namespace coco::lowering {
namespace {

bool may_pick_elements(const OpKind& kind) {
  return kind.has(kPure) && kind.num_blocks == 0 &&
         (kind.has(kKeepsValues) || kind == kind_of<Pad>() || kind == kind_of<Resize>());
}

// The operands that the op takes elements from.
bool is_picked_from(const Op* op, size_t index) {
  const Value* x = op->operand(index);
  return x && x->type().dtype() == DType::kF32 && (index == 0 || !isa<Resize>(op));
}

// The same op on other operands, or null if it cannot take them.
const Op* with_integers(Rewriter& rewriter, const Op* op, Values operands) {
  const auto* resize = dyn_cast<Resize>(op);
  if (resize && (resize->attributes().mode != ResizeMode::kNearest ||
                 resize->attributes().coordinate_transformation_mode ==
                     CoordinateTransform::kTfCropAndResize))
    return nullptr;
  const Op* twin = rewriter.create(op->any_attributes(), operands);
  return twin->num_results() == op->num_results() && twin->result()->type().is_known() ? twin
                                                                                       : nullptr;
}

// The axis of the result that has the same size, and as many elements before it.
std::optional<size_t> axis_after_reshape(const Op* op, size_t axis) {
  if (!op->operand(0)->type().is_static() || !op->result()->type().is_static()) return std::nullopt;
  const absl::Span<const Dim> from = op->operand(0)->type().shape();
  const absl::Span<const Dim> to = op->result()->type().shape();
  for (size_t i = 0; i < to.size(); ++i) {
    if (to[i] == from[axis] && product(to.first(i)) == product(from.first(axis))) return i;
  }
  return std::nullopt;
}

// Where the axis of a DequantizeLinear's scales goes, if the op leaves it whole.
std::optional<size_t> axis_after(const Op* op, const LinearScales& scales) {
  if (!scales.channel_scales) return 0;
  if (isa<Reshape>(op)) return axis_after_reshape(op, scales.axis);
  const std::optional<AxisMap> map = AxisMap::of(op);
  if (!map || scales.axis >= map->operands[0].size() || !map->operands[0][scales.axis].is_parallel)
    return std::nullopt;
  return map->operands[0][scales.axis].result_axis;
}

// dequantize-later:
//        Transpose(DequantizeLinear(x))
//     => DequantizeLinear(Transpose(x))
bool dequantize_later(const Op* op, Rewriter& rewriter) {
  if (op->num_operands() == 0 || !op->operand(0) || SlidingWindow::is_declared_by(op->kind()))
    return false;
  const auto* first = rewriter.shared_producer<DequantizeLinear>(op->operand(0));
  const std::optional<LinearScales> scales = first ? LinearScales::of(first) : std::nullopt;
  const std::optional<size_t> axis = scales ? axis_after(op, *scales) : std::nullopt;
  if (!axis) return false;
  const DType dtype = first->operand(0)->type().dtype();
  std::vector<const Value*> operands(op->operands().begin(), op->operands().end());
  if (isa<Pad>(op)) {
    if (!kQuantizedTypes.contains(dtype) ||
        (operands[Pad::kValue] && !is_splat_of(operands[Pad::kValue], 0)))
      return rewriter.decline("it pads with another value than 0");
    operands[Pad::kValue] = integer_constant(rewriter, scales->first.zero_point, dtype);
  }
  operands[0] = first->operand(0);
  for (size_t i = 1; i < operands.size() && !isa<Pad>(op); ++i) {
    if (!is_picked_from(op, i)) continue;
    const auto* other = rewriter.shared_producer<DequantizeLinear>(operands[i]);
    const std::optional<LinearScales> own = other ? LinearScales::of(other) : std::nullopt;
    if (!own || own->first != scales->first || own->channel_scales || scales->channel_scales)
      return rewriter.decline("its operands differ in their scales");
    operands[i] = other->operand(0);
  }
  const Op* twin = with_integers(rewriter, op, operands);
  if (!twin) return false;
  std::vector<const Value*> results(twin->results().begin(), twin->results().end());
  for (const Value*& y : results) {
    if (op->result(y->index())->type().dtype() != DType::kF32) continue;
    y = rewriter.apply<DequantizeLinear>({y, first->operand(1), first->operand(2)},
                                         {static_cast<int64_t>(*axis)});
  }
  return rewriter.replace_with(results);
}

// quantize-earlier:
//        Quantize(Concat(a, b))
//     => Concat(Quantize(a), Quantize(b))
bool quantize_earlier(const Rescale* quantizer, Rewriter& rewriter,
                      const RoundingChoice& rounding) {
  const Op* op = is_quantizer(quantizer)
                     ? rewriter.producer_if(quantizer->operand(0), may_pick_elements)
                     : nullptr;
  if (!op || op->num_results() != 1) return false;
  std::vector<const Value*> operands(op->operands().begin(), op->operands().end());
  const bool pads_with_zero = isa<Pad>(op) && !operands[Pad::kValue];
  if (pads_with_zero) operands[Pad::kValue] = rewriter.constant(Tensor::scalar(0.0F));
  for (size_t i = 0; i < operands.size(); ++i) {
    if (is_picked_from(op, i) || (pads_with_zero && i == Pad::kValue))
      operands[i] = rewriter.apply<Rescale>({operands[i]}, quantizer->attributes());
  }
  // A MaxPool takes no i16, and its integer op does.
  if (isa<ChannelsLast<MaxPool2D>>(op) && quantizer->result()->type().dtype() == DType::kI16) {
    IntegerForm form{op->any_attributes(), {}};
    form.scaling.input = form.scaling.output = quantizer->attributes().scaling.output;
    form.scaling.rounding = rounding(form.float_op, DType::kI16);
    return replace_with_op(rewriter, *form.attributes(), operands);
  }
  const Op* twin = with_integers(rewriter, op, operands);
  return twin && rewriter.replace_with(twin->result());
}

// clamp-integers, which leaves out a bound that the type has anyway:
//        Quantize(Clip(x, 0, 6), scale=0.1)
//     => Min(Max(Quantize(x), 0), 60)
bool clamp_integers(const Rescale* quantizer, Rewriter& rewriter) {
  const Op* clamp =
      is_quantizer(quantizer) ? rewriter.any_producer<ReLU, Clip>(quantizer->operand(0)) : nullptr;
  if (!clamp) return false;
  const IntegerScaling& scaling = quantizer->attributes().scaling;
  const DType dtype = quantizer->result()->type().dtype();
  const auto [least, most] = IntegerScaling().range(dtype);
  const Value* y = rewriter.apply<Rescale>({clamp->operand(0)}, quantizer->attributes());
  for (const size_t side : {Clip::kMin, Clip::kMax}) {
    if (isa<ReLU>(clamp) ? side == Clip::kMax : !clamp->operand(side)) continue;
    const Tensor* bound = isa<ReLU>(clamp) ? nullptr : rewriter.constant_of(clamp->operand(side));
    if (!isa<ReLU>(clamp) && (!bound || std::isnan(bound->values<float>()[0]))) return false;
    const float steps = bound ? bound->values<float>()[0] / scaling.output.scale : 0;
    const double whole =
        scaling.rounding == IntegerRounding::kToEven ? std::nearbyint(steps) : std::round(steps);
    const std::pair<int64_t, int64_t> own = scaling.range(dtype);
    const auto limit = static_cast<int64_t>(
        std::clamp(whole + static_cast<double>(scaling.output.zero_point),
                   static_cast<double>(own.first), static_cast<double>(own.second)));
    if (limit == (side == Clip::kMin ? least : most)) continue;
    const Value* constant = integer_constant(rewriter, limit, dtype);
    y = side == Clip::kMin ? rewriter.apply<Max>({y, constant})
                           : rewriter.apply<Min>({y, constant});
  }
  return rewriter.replace_with(y);
}

// Whether it only turns i8 into u8, or the other way round.
bool only_changes_sign(const Rescale* op) {
  const IntegerScaling& scaling = op->attributes().scaling;
  const DType from = op->operand(0)->type().dtype();
  const DType to = op->result()->type().dtype();
  return bit_width(from) == 8 && bit_width(to) == 8 && from != to &&
         scaling.input.scale == scaling.output.scale &&
         scaling.range(to) == IntegerScaling().range(to) &&
         scaling.output.zero_point - scaling.input.zero_point == (to == DType::kU8 ? 128 : -128);
}

// dequantize-signed:
//        DequantizeLinear(x: u8, zero_point=128)
//     => DequantizeLinear(x as i8, zero_point=0)
bool dequantize_signed(const DequantizeLinear* op, Rewriter& rewriter,
                       const RoundingChoice& rounding) {
  if (op->operand(0)->type().dtype() != DType::kU8) return false;
  std::optional<LinearScales> scales = LinearScales::of(op);
  if (!scales) return false;
  const Value* x = with_other_sign(rewriter, op->operand(0), scales->first, rounding);
  const Tensor& like = *constant_of(op->operand(DequantizeLinear::kScale));
  const std::vector<int8_t> zero_points(like.num_elements(),
                                        static_cast<int8_t>(scales->first.zero_point));
  return rewriter.replace_with(rewriter.apply<DequantizeLinear>(
      {x, op->operand(DequantizeLinear::kScale),
       rewriter.constant(Tensor::of<int8_t>(like.shape(), zero_points))},
      op->attributes()));
}

// cancel-signs:
//        (x: i8 as u8) as i8
//     => x
bool cancel_signs(const Rescale* op, Rewriter& rewriter) {
  const auto* inner =
      only_changes_sign(op) ? rewriter.shared_producer<Rescale>(op->operand(0)) : nullptr;
  return inner && only_changes_sign(inner) && rewriter.replace_with(inner->operand(0));
}

}  // namespace

std::vector<Rule> moving_rules(const RoundingChoice& rounding) {
  constexpr Contract kExact = Contract::kExact;
  return {
      Rule::of("dequantize-signed", kExact,
               [rounding](const DequantizeLinear* op, Rewriter& rewriter) {
                 return dequantize_signed(op, rewriter, rounding);
               }),
      Rule::of("cancel-signs", kExact, cancel_signs),
      Rule::of_kinds("dequantize-later", kExact, may_pick_elements, dequantize_later),
      // A NaN has no integer, so these two promise nothing for one.
      Rule::of("quantize-earlier", Contract::kRounding,
               [rounding](const Rescale* op, Rewriter& rewriter) {
                 return quantize_earlier(op, rewriter, rounding);
               }),
      Rule::of("clamp-integers", Contract::kRounding, clamp_integers),
  };
}

}  // namespace coco::lowering
