#include "coco/ir/tflite/internal/operators/integer_operators.h"

#include <algorithm>
#include <cmath>

#include "coco/ir/graph/cast.h"
#include "coco/ir/tflite/target.h"

namespace coco::internal::tflite {
namespace {

absl::Status check_weight(const Op* op, const IntegerForm& form) {
  const IntegerScaling& scaling = form.scaling;
  const DType dtype = op->operand(0)->type().dtype();
  const DType weight = op->operand(1)->type().dtype();
  const bool is_product = isa<Integer<MatMul>>(op);
  if (weight != (dtype == DType::kI16 && !is_product ? DType::kI8 : dtype))
    return error("it has a weight of ", to_string(weight), " for an input of ", to_string(dtype));
  if (scaling.channel_scales && (dtype == DType::kU8 || is_product))
    return error("it has a scale for each channel, which needs a constant weight of i8");
  if (scaling.other.zero_point != 0 && dtype != DType::kU8 && (dtype == DType::kI16 || !is_product))
    return error("its signed weight has a zero point");
  const Value* bias = is_product ? nullptr : op->operand(2);
  if (bias && bias->type().dtype() == DType::kI64 && dtype != DType::kI16)
    return error("it has a bias of i64 for an input of 8 bits");
  // TFLite Micro would read it as i64 in DEPTHWISE_CONV_2D and TRANSPOSE_CONV.
  const Type& filters = op->operand(1)->type();
  if (bias && bias->type().dtype() == DType::kI32 && dtype == DType::kI16 &&
      (isa<Integer<ChannelsLast<ConvTranspose2D>>>(op) ||
       (filters.rank() == 4 && filters.shape().back() == 1)))
    return error("it has a bias of i32 for an input of i16");
  return absl::OkStatus();
}

// How many elements of the first operand make one of the result. It is 1 if that is not known.
double terms_of(const Op* op, const IntegerForm& form) {
  Dim terms = 1;
  const Type& x = op->operand(0)->type();
  if (const std::optional<SlidingWindow> window = SlidingWindow::of(op))
    terms = product(window->size);
  if (Weights::is_declared_by(form.float_op.kind()) && x.has_rank() && x.rank() > 0)
    terms = terms * x.shape().back();
  if (isa<Integer<ReduceMean>, Integer<ReduceSum>>(op) && op->result()->type().num_elements() != 0)
    terms = floor_div(x.num_elements(), op->result()->type().num_elements());
  return terms.is_static() ? static_cast<double>(terms.value()) : 1;
}

// Beyond these limits the runtimes abort, or overflow 32 bits in silence.
absl::Status check_magnitudes(const Op* op, const IntegerForm& form) {
  const IntegerScaling& scaling = form.scaling;
  const bool is_short = op->operand(0)->type().dtype() == DType::kI16;
  const double ratio = double{scaling.input.scale} / scaling.output.scale;
  const double common = 2.0 * std::max(scaling.input.scale, scaling.other.scale);
  double other = scaling.other.scale;
  if (scaling.channel_scales && scaling.channel_scales.num_elements() > 0) {
    const absl::Span<const float> scales = scaling.channel_scales.values<float>();
    other = *std::max_element(scales.begin(), scales.end());
  }
  const double largest = is_short ? 32768 : 255;
  const double sum = largest * terms_of(op, form);
  // A multiplier of 1 or more begins as a shift to the left, by up to twice its value.
  const auto fits = [](double value, double multiplier) {
    return multiplier < 1 || 2 * multiplier * value < 0x1p31;
  };
  bool holds = true;
  if (isa<Integer<Add>, Integer<Sub>>(op)) {
    holds = common / scaling.output.scale < (is_short ? 0x1p15 : 0x1p20);
  } else if (isa<Integer<SquaredDifference>>(op)) {
    holds = common * common / scaling.output.scale < 0x1p14;
  } else if (isa<Integer<HardSwish>>(op)) {
    holds = ratio < 128 && ratio > 0x1p-7;
  } else if (isa<Integer<Softmax>>(op)) {
    holds = is_short || scaling.input.scale > 0x1p-26;
  } else if (isa<Integer<Mul>, Integer<PReLU>>(op)) {
    holds =
        fits(largest * largest, ratio * other) && (isa<Integer<Mul>>(op) || fits(largest, ratio));
  } else if (Weights::is_declared_by(form.float_op.kind())) {
    const double products = sum * (op->operand(1)->type().dtype() == DType::kI16 ? 32768 : 255);
    holds = is_short ? ratio * other < 128 && products * ratio * other < 0x1p31
                     : fits(products, ratio * other);
  } else if (isa<Integer<ChannelsLast<AvgPool2D>>, Integer<ReduceMean>, Integer<ReduceSum>>(op)) {
    holds = sum <= 0x1p31 && fits(sum, ratio);
  } else if (const auto* leaky = form.float_op.get<LeakyReLU>()) {
    if (leaky->alpha < 0) return error("its alpha is negative");
    holds = fits(largest, ratio * std::max(leaky->alpha, 1.0F));
  } else if (scaling.rounding == IntegerRounding::kTwice) {
    holds = fits(largest, ratio);
  }
  return holds ? absl::OkStatus()
               : error("its scales are too far apart, or its sums too long, for 32 bits");
}

}  // namespace

absl::Status check_integer_op(const Op* op, const IntegerForm& form) {
  const IntegerScaling& scaling = form.scaling;
  const DType from = op->operand(0)->type().dtype();
  const DType to = op->result()->type().dtype();
  if (const IntegerRounding rounding = tflite_rounding(form.float_op, from);
      scaling.rounding != rounding)
    return error("its rounding is ", *to_attribute(scaling.rounding).get<std::string>(),
                 ", expected ", *to_attribute(rounding).get<std::string>());
  COCO_RETURN_IF_ERROR(check_magnitudes(op, form));
  if (isa<Integer<Identity>>(op)) {
    if (from != DType::kF32 && (from == DType::kU8 ? to != DType::kI8 && to != from
                                                   : from == DType::kI16 && to == DType::kU8))
      return error("it turns ", to_string(from), " into ", to_string(to));
    return absl::OkStatus();
  }
  const bool widens = isa<Integer<Softmax>>(op) && from == DType::kI8 && to == DType::kI16;
  if (from != to && !widens) return error("it turns ", to_string(from), " into ", to_string(to));
  if (from == DType::kI16 && (scaling.input.zero_point != 0 || scaling.other.zero_point != 0 ||
                              scaling.output.zero_point != 0))
    return error("it has i16 with a zero point");
  if (isa<Integer<ReLU>>(op) && std::isfinite(scaling.max) && from != DType::kU8 &&
      scaling.input != scaling.output)
    return error("it changes its scale, which RELU6 does in LiteRT and not in TFLite Micro");
  return Weights::is_declared_by(form.float_op.kind()) ? check_weight(op, form) : absl::OkStatus();
}

}  // namespace coco::internal::tflite

namespace coco {

IntegerRounding tflite_rounding(const AnyAttributes& float_op, DType operand) {
  const auto is = [&](auto... kinds) { return ((float_op.kind() == kinds) || ...); };
  if (operand == DType::kF32 || is(kind_of<Elu>(), kind_of<Gelu>(), kind_of<Exp>()) ||
      (operand == DType::kI16 && is(kind_of<HardSwish>(), kind_of<Rsqrt>())))
    return IntegerRounding::kAwayFromZero;
  if (operand != DType::kU8) return IntegerRounding::kTwice;
  if (is(kind_of<Sigmoid>(), kind_of<Tanh>(), kind_of<Resize>()))
    return IntegerRounding::kAwayFromZero;
  return is(kind_of<Linear>()) ? IntegerRounding::kOnce : IntegerRounding::kTwice;
}

}  // namespace coco
