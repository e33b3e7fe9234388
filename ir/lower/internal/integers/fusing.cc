// Making integer ops.
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/lower/internal/integers/quantizers.h"
#include "coco/ir/rewrite/numbers.h"

namespace coco::lowering {
namespace {

constexpr size_t kBiasOperand = 2;

// A bias in steps of the input's scale times the weight's. Null unless it is a constant, or a
// DequantizeLinear of one, that fits.
Tensor integer_bias(const Value* bias, const IntegerScaling& scaling, bool is_wide,
                    Rewriter& rewriter) {
  const auto* dequantize =
      constant_of(bias) ? nullptr : rewriter.shared_producer<DequantizeLinear>(bias);
  const std::optional<LinearScales> own = dequantize ? LinearScales::of(dequantize) : std::nullopt;
  const Tensor* stored = rewriter.constant_of(own ? dequantize->operand(0) : bias);
  if (!stored) return {};
  const auto scale_at = [](const Tensor& channels, float single, size_t i) {
    return channels ? channels.values<float>()[i] : single;
  };
  const std::vector<double> values = to_doubles(*stored);
  std::vector<int64_t> steps(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    const float unit =
        scaling.input.scale * scale_at(scaling.channel_scales, scaling.other.scale, i);
    const double real = own ? (values[i] - static_cast<double>(own->first.zero_point)) *
                                  scale_at(own->channel_scales, own->first.scale, i)
                            : values[i];
    // Half of the sum's range is left for the products.
    if (!(std::abs(real / unit) < (is_wide ? 0x1p46 : 0x1p30))) return {};
    steps[i] = std::llround(real / unit);
  }
  if (is_wide) return Tensor::of<int64_t>(stored->shape(), steps);
  return Tensor::of<int32_t>(stored->shape(), std::vector<int32_t>(steps.begin(), steps.end()));
}

// A float op whose operands have been traced to their integers.
class Fusion {
 public:
  Fusion(const Op* op, Rewriter& rewriter, const RoundingChoice& rounding)
      : op_(op),
        rewriter_(rewriter),
        rounding_(rounding),
        form_{op->any_attributes(), {}},
        operands_(op->operands().begin(), op->operands().end()) {}

  bool find_integers() {
    if (!form_.attributes()) return rewriter_.decline("there is no such integer op");
    for (size_t i = 0; i < std::min(operands_.size(), kBiasOperand) && form_.scales_operand(i);
         ++i) {
      const auto* dequantize = rewriter_.shared_producer<DequantizeLinear>(operands_[i]);
      const auto scales = dequantize ? LinearScales::of(dequantize) : std::nullopt;
      if (!scales || !kQuantizedTypes.contains(dequantize->operand(0)->type().dtype()))
        return rewriter_.decline("an operand is not quantised");
      operands_[i] = dequantize->operand(0);
      (i == 0 ? form_.scaling.input : form_.scaling.other) = scales->first;
      if (!scales->channel_scales) continue;
      if (i == 0 || !has_weight() ||
          scales->axis != resolve_axis(form_.weight_axis(), operands_[i]->type().rank()).value())
        return rewriter_.decline("its scales do not run along the channels of a weight");
      form_.scaling.other.scale = 1;
      form_.scaling.channel_scales = scales->channel_scales;
    }
    if (!has_weight() || operands_.size() <= kBiasOperand || !operands_[kBiasOperand]) return true;
    const Tensor bias = integer_bias(operands_[kBiasOperand], form_.scaling,
                                     operands_[0]->type().dtype() == DType::kI16, rewriter_);
    if (!bias) return rewriter_.decline("its bias is no constant, or overflows");
    operands_[kBiasOperand] = rewriter_.constant(bias);
    return true;
  }

  // Null if there is no such op.
  const Value* build(const QuantizationParams& output, DType dtype) {
    const std::optional<QuantizationParams> forced = forced_output();
    if (!forced) return apply(output, dtype);
    // Steps that are coarser than those of the output would show in it, so they get 16 bits.
    if ((forced->scale > 1.1F * output.scale || is_long_softmax()) &&
        operands_[0]->type().dtype() != DType::kI16) {
      const QuantizationParams finer{form_.scaling.input.scale / 128, 0};
      operands_[0] =
          rescaled(rewriter_, operands_[0], form_.scaling.input, finer, DType::kI16, rounding_);
      form_.scaling.input = finer;
    }
    const QuantizationParams own = *forced_output();
    const Value* y = apply(own, operands_[0]->type().dtype());
    return y ? rescaled(rewriter_, y, own, output, dtype, rounding_) : nullptr;
  }

  // Schemes that allow a weight a zero point have it all in u8.
  const Value* build_unsigned(QuantizationParams output, DType dtype) {
    const auto is_byte = [&](size_t i) { return operands_[i]->type().dtype() == DType::kI8; };
    if (!has_weight() || dtype != DType::kI8 || !is_byte(0) || !is_byte(1) ||
        form_.scaling.other.zero_point == 0)
      return nullptr;
    operands_[0] = with_other_sign(rewriter_, operands_[0], form_.scaling.input, rounding_);
    operands_[1] = with_other_sign(rewriter_, operands_[1], form_.scaling.other, rounding_);
    output.zero_point += 128;
    const Value* y = apply(output, DType::kU8);
    return y ? with_other_sign(rewriter_, y, output, rounding_) : nullptr;
  }

 private:
  bool has_weight() const { return Weights::is_declared_by(op_->kind()); }

  // In 8 bits, TFLite's kernels abort once the exponentials add up to 512.
  bool is_long_softmax() const {
    const auto* softmax = dyn_cast<Softmax>(op_);
    const Type& type = operands_[0]->type();
    if (!softmax || !type.has_rank()) return softmax != nullptr;
    const size_t axis = resolve_axis(softmax->attributes().axis, type.rank()).value_or(0);
    return !always_at_most(type.shape()[axis], 511);
  }

  // That of an op which cannot choose its own.
  std::optional<QuantizationParams> forced_output() const {
    const DType dtype = operands_[0]->type().dtype();
    if (isa<ChannelsLast<AvgPool2D>, ChannelsLast<MaxPool2D>, Resize>(op_))
      return form_.scaling.input;
    const IntegerRounding rounding = rounding_(form_.float_op, dtype);
    if (!isa<Softmax, Sigmoid, Tanh>(op_) ||
        (rounding != IntegerRounding::kTwice && rounding != IntegerRounding::kOnce))
      return std::nullopt;
    if (dtype == DType::kI16) return QuantizationParams{0x1p-15F, 0};
    const int64_t least = IntegerScaling().range(dtype).first;
    return isa<Tanh>(op_) ? QuantizationParams{0x1p-7F, least + 128}
                          : QuantizationParams{0x1p-8F, least};
  }

  const Value* apply(const QuantizationParams& output, DType dtype) {
    const DType from = operands_[0]->type().dtype();
    form_.scaling.output = output;
    form_.scaling.output_dtype = dtype == from ? DType::kUnknown : dtype;
    form_.scaling.rounding = rounding_(form_.float_op, from);
    const Value* y = rewriter_.create(*form_.attributes(), operands_)->result();
    return y->type().is_known() ? y : nullptr;
  }

  const Op* op_;
  Rewriter& rewriter_;
  const RoundingChoice& rounding_;
  IntegerForm form_;
  std::vector<const Value*> operands_;
};

// Fixed point has 10 bits for where a Resize reads, and any rounding of that grows along the axis.
bool reads_at_exact_positions(const Resize* op) {
  const Type& from = op->operand(0)->type();
  const Type& to = op->result()->type();
  if (!from.has_rank() || !to.has_rank()) return false;
  const int64_t corner =
      op->attributes().coordinate_transformation_mode == CoordinateTransform::kAlignCorners ? 1 : 0;
  return std::equal(from.shape().begin(), from.shape().end(), to.shape().begin(), to.shape().end(),
                    [&](const Dim& a, const Dim& b) {
                      const Dim span = 512 * (a - corner);
                      return a == b || floor_div(span, b - corner) * (b - corner) == span;
                    });
}

// integer-op, integer-op-16 and unsigned-integer-op:
//        Quantize(Add(DequantizeLinear(a), DequantizeLinear(b)))
//     => IntegerAdd(a, b)
bool make_integer_op(const Rescale* quantizer, Rewriter& rewriter, const RoundingChoice& rounding,
                     bool is_unsigned) {
  const IntegerScaling& scaling = quantizer->attributes().scaling;
  const DType dtype = quantizer->result()->type().dtype();
  if (!is_quantizer(quantizer) || scaling.range(dtype) != IntegerScaling().range(dtype))
    return false;
  const Value* y = nullptr;
  if (const auto* dequantize = rewriter.shared_producer<DequantizeLinear>(quantizer->operand(0))) {
    const std::optional<LinearScales> scales = LinearScales::of(dequantize);
    const Value* x = dequantize->operand(0);
    if (scales && !scales->channel_scales && kQuantizedTypes.contains(x->type().dtype()))
      y = rescaled(rewriter, x, scales->first, scaling.output, dtype, rounding);
  } else if (const Op* op = rewriter.producer_if(quantizer->operand(0),
                                                 [](const OpKind& /*kind*/) { return true; })) {
    if (isa<Resize>(op) && !reads_at_exact_positions(cast<Resize>(op))) return false;
    Fusion fusion(op, rewriter, rounding);
    if (!fusion.find_integers()) return false;
    y = is_unsigned ? fusion.build_unsigned(scaling.output, dtype)
                    : fusion.build(scaling.output, dtype);
  }
  return y && rewriter.replace_with(y);
}

// fuse-integer-clamp:
//        Max(IntegerAdd(a, b, output_zero_point=3), 3)
//     => IntegerAdd(a, b, output_zero_point=3, min=0)
bool fuse_integer_clamp(const Op* clamp, Rewriter& rewriter) {
  const Tensor* bound = clamp->num_operands() == 2 ? constant_of(clamp->operand(1)) : nullptr;
  if (!bound || bound->rank() != 0) return false;
  const Op* op = rewriter.producer_if(clamp->operand(0), IntegerForm::is_declared_by);
  if (!op) return false;
  IntegerForm form = *IntegerForm::of(op->any_attributes());
  IntegerScaling& scaling = form.scaling;
  const auto real =
      static_cast<float>((to_doubles(*bound)[0] - static_cast<double>(scaling.output.zero_point)) *
                         scaling.output.scale);
  if (real < scaling.min || real > scaling.max) return false;
  (isa<Max>(clamp) ? scaling.min : scaling.max) = real;
  const std::vector<const Value*> operands(op->operands().begin(), op->operands().end());
  return rewriter.replace_with(rewriter.create(*form.attributes(), operands)->result());
}

}  // namespace

std::vector<Rule> fusing_rules(const RoundingChoice& rounding) {
  const auto is_rescale = [](const OpKind& kind) { return kind == kind_of<Rescale>(); };
  const auto maker = [&](bool is_unsigned) {
    return [rounding, is_unsigned](const Op* op, Rewriter& rewriter) {
      return make_integer_op(cast<Rescale>(op), rewriter, rounding, is_unsigned);
    };
  };
  std::vector<Rule> rules = step_rules("integer-op", is_rescale, maker(false));
  rules.push_back(
      Rule::of_kinds("unsigned-integer-op", Contract::kIntegerSteps, is_rescale, maker(true)));
  rules.push_back(
      Rule::of_any<Max, Min>("fuse-integer-clamp", Contract::kExact, fuse_integer_clamp));
  return rules;
}

}  // namespace coco::lowering
