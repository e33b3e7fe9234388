#include "coco/ir/tflite/internal/operators/integer_operators.h"

#include <cmath>

#include "coco/ir/graph/cast.h"

namespace coco::internal::tflite {
namespace {

absl::Status check_weight(const Op* op, const IntegerForm& form) {
  const Scaling& scaling = form.scaling;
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

}  // namespace

Rounding tflite_rounding(const AnyAttributes& float_op, DType operand) {
  const auto is = [&](auto... kinds) { return ((float_op.kind() == kinds) || ...); };
  if (operand == DType::kF32 || is(kind_of<Elu>(), kind_of<Gelu>(), kind_of<Exp>()) ||
      (operand == DType::kI16 && is(kind_of<HardSwish>(), kind_of<Rsqrt>())))
    return Rounding::kAwayFromZero;
  if (operand != DType::kU8) return Rounding::kTwice;
  if (is(kind_of<Sigmoid>(), kind_of<Tanh>(), kind_of<Resize>())) return Rounding::kAwayFromZero;
  return is(kind_of<Linear>()) ? Rounding::kOnce : Rounding::kTwice;
}

absl::Status check_integer_op(const Op* op, const IntegerForm& form) {
  const Scaling& scaling = form.scaling;
  const DType from = op->operand(0)->type().dtype();
  const DType to = op->result()->type().dtype();
  if (const Rounding rounding = tflite_rounding(form.float_op, from); scaling.rounding != rounding)
    return error("its rounding is ", *to_attribute(scaling.rounding).get<std::string>(),
                 ", expected ", *to_attribute(rounding).get<std::string>());
  if (isa<Integer<Identity>>(op)) {
    if (from != DType::kF32 && (from == DType::kU8 ? to != DType::kI8 && to != from
                                                   : from == DType::kI16 && to == DType::kU8))
      return error("it turns ", to_string(from), " into ", to_string(to));
    return absl::OkStatus();
  }
  if (from != to && !(isa<Integer<Softmax>>(op) && from == DType::kI8 && to == DType::kI16))
    return error("it turns ", to_string(from), " into ", to_string(to));
  if (from == DType::kI16 && (scaling.input.zero_point != 0 || scaling.other.zero_point != 0 ||
                              scaling.output.zero_point != 0))
    return error("it has i16 with a zero point");
  if (isa<Integer<ReLU>>(op) && std::isfinite(scaling.max) && from != DType::kU8 &&
      scaling.input != scaling.output)
    return error("it changes its scale, which RELU6 does in LiteRT and not in TFLite Micro");
  return Weights::is_declared_by(form.float_op.kind()) ? check_weight(op, form) : absl::OkStatus();
}

}  // namespace coco::internal::tflite
