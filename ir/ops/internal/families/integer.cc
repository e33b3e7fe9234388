#include "coco/ir/ops/integer.h"

#include <algorithm>
#include <cmath>

#include "coco/core/located_status.h"
#include "coco/ir/graph/builder.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/internal/structure/access.h"
#include "coco/ir/ops/conversion.h"
#include "coco/ir/ops/internal/operands/parameter_operands.h"
#include "coco/ir/ops/quantization.h"

namespace coco {
namespace {

template <class... Types>
bool is_any_of(const AnyAttributes& attributes) {
  return (attributes.get<Types>() || ...);
}

template <class T>
bool take_apart(const AnyAttributes& attributes, std::optional<IntegerForm>& form) {
  const auto* own = attributes.get<T>();
  if (own) form = {AnyAttributes::of<typename T::FloatOp>(own->float_op), own->scaling};
  return own != nullptr;
}
template <class... Types>
std::optional<IntegerForm> take_apart(internal::OpList<Types...> /*list*/,
                                      const AnyAttributes& attributes) {
  std::optional<IntegerForm> form;
  static_cast<void>((take_apart<Types>(attributes, form) || ...));
  return form;
}

template <class T>
bool put_together(const IntegerForm& form, std::optional<AnyAttributes>& attributes) {
  const auto* own = form.float_op.get<typename T::FloatOp>();
  if (own) attributes = AnyAttributes::of<T>({*own, form.scaling});
  return own != nullptr;
}
template <class... Types>
std::optional<AnyAttributes> put_together(internal::OpList<Types...> /*list*/,
                                          const IntegerForm& form) {
  std::optional<AnyAttributes> attributes;
  static_cast<void>((put_together<Types>(form, attributes) || ...));
  return attributes;
}

template <class... Types>
bool is_listed(internal::OpList<Types...> /*list*/, const OpKind& kind) {
  return ((kind == kind_of<Types>()) || ...);
}

bool has_weight(const IntegerForm& form) { return Weights::is_declared_by(form.float_op.kind()); }

absl::Status check_quantization(absl::string_view whose, const QuantizationParams& given,
                                DType dtype) {
  if (!std::isnormal(given.scale) || given.scale < 0)
    return error(whose, "_scale is ", given.scale, ", expected a positive number");
  const auto [least, most] = IntegerScaling().range(dtype);
  if (given.zero_point >= least && given.zero_point <= most) return absl::OkStatus();
  return error(whose, "_zero_point is ", given.zero_point, ", expected ", least, " to ", most);
}

absl::Status check_channel_scales(const IntegerForm& form, const Type& result) {
  const Tensor& scales = form.scaling.channel_scales;
  if (!scales) return absl::OkStatus();
  const auto* transposed = form.float_op.get<ChannelsLast<ConvTranspose2D>>();
  if (!has_weight(form) || (transposed && transposed->group != 1))
    return error("it has channel_scales, but no weight with an axis of all the channels");
  if (result.has_rank() && result.rank() == 0)
    return error("it has channel_scales, but no channels");
  const Type wanted(DType::kF32, {result.has_rank() ? result.shape().back() : Dim()});
  if (!agree(scales.type(), wanted))
    return error("channel_scales is ", scales.type().to_string(), ", expected ",
                 wanted.to_string());
  for (const float scale : scales.values<float>()) {
    if (!std::isfinite(scale) || scale < 0)
      return error("channel_scales has ", scale, ", expected numbers that are not negative");
  }
  return absl::OkStatus();
}

// Fixed-point curves give their results in one scale, and pools keep theirs.
absl::Status check_arithmetic(const IntegerForm& form, DType from, DType to) {
  const IntegerScaling& scaling = form.scaling;
  const auto expect_output = [&](float scale, int64_t zero_point) {
    if (std::abs(scaling.output.scale / scale - 1) < 1e-3 &&
        scaling.output.zero_point == zero_point)
      return absl::OkStatus();
    return error("its output has a scale of ", scaling.output.scale, " and a zero point of ",
                 scaling.output.zero_point, ", expected ", scale, " and ", zero_point);
  };
  if (from == DType::kUnknown) return absl::OkStatus();
  if (from != to && !is_any_of<Identity, Softmax>(form.float_op) && !has_weight(form))
    return error("output_dtype is ", to_string(to), ", expected ", to_string(from));
  if (is_any_of<ChannelsLast<AvgPool2D>, ChannelsLast<MaxPool2D>, Resize>(form.float_op))
    return expect_output(scaling.input.scale, scaling.input.zero_point);
  if (scaling.rounding == IntegerRounding::kAwayFromZero ||
      scaling.rounding == IntegerRounding::kToEven)
    return absl::OkStatus();
  if (from == DType::kF32 || is_any_of<Elu, Gelu, Exp>(form.float_op) ||
      (from == DType::kI16 && is_any_of<HardSwish, Rsqrt>(form.float_op)) ||
      (from == DType::kI16 && to != from && is_any_of<Softmax>(form.float_op)))
    return error("it has no fixed-point form for ", to_string(from),
                 ", expected a rounding of away_from_zero or to_even");
  if (!is_any_of<Softmax, Sigmoid, Tanh>(form.float_op)) return absl::OkStatus();
  if (from == DType::kI16) return expect_output(0x1p-15F, 0);
  const auto [least, most] = IntegerScaling().range(to);
  const auto steps = static_cast<float>(most - least + 1);
  return is_any_of<Tanh>(form.float_op) ? expect_output(2 / steps, (least + most + 1) / 2)
                                        : expect_output(1 / steps, least);
}

// Of the type of `like`.
Value* zero_points(Builder& builder, int64_t zero_point, Sizes shape, Value* like) {
  const std::vector<int64_t> values(shape.empty() ? 1 : shape[0], zero_point);
  Tensor tensor = Tensor::of<int64_t>(shape, values);
  dispatch<kQuantizedTypes>(like->type().dtype(), [&](auto zero) {
    using T = decltype(zero);
    tensor = Tensor::of<T>(shape, std::vector<T>(values.begin(), values.end()));
  });
  return internal::cast_like(builder, builder.constant(tensor), like);
}

Value* dequantized(Builder& builder, Value* x, const Tensor& scales, int64_t zero_point,
                   int64_t axis) {
  DequantizeLinear::Attributes attributes;
  if (scales.rank() > 0) attributes.axis = axis;
  return builder.apply<DequantizeLinear>(
      {x, builder.constant(scales), zero_points(builder, zero_point, scales.shape(), x)},
      attributes);
}

Value* dequantized_bias(Builder& builder, Value* bias, float input_scale,
                        const Tensor& weight_scales) {
  std::vector<float> products(weight_scales.values<float>().begin(),
                              weight_scales.values<float>().end());
  for (float& product : products) product *= input_scale;
  Value* scales = builder.constant(Tensor::of<float>(weight_scales.shape(), products));
  if (bias->type().dtype() == DType::kI32)
    return builder.apply<DequantizeLinear>({bias, scales}, {/*axis=*/0});
  return builder.apply<Mul>({internal::cast_to(builder, bias, DType::kF32), scales});
}

}  // namespace

std::pair<int64_t, int64_t> IntegerScaling::range(DType dtype) const {
  const double most = dtype == DType::kI8 ? 127 : dtype == DType::kU8 ? 255 : 32767;
  const double least = dtype == DType::kU8 ? 0 : -most - 1;
  const auto quantized = [&](float bound) {
    const double steps = std::round(bound / output.scale) + static_cast<double>(output.zero_point);
    return static_cast<int64_t>(std::fmin(std::fmax(steps, least), most));
  };
  return {quantized(min), quantized(max)};
}

std::optional<IntegerForm> IntegerForm::of(const AnyAttributes& attributes) {
  return is_declared_by(attributes.kind()) ? take_apart(internal::IntegerOps(), attributes)
                                           : std::nullopt;
}

bool IntegerForm::is_declared_by(const OpKind& kind) {
  return is_listed(internal::IntegerOps(), kind);
}

std::optional<AnyAttributes> IntegerForm::attributes() const {
  return put_together(internal::IntegerOps(), *this);
}

bool IntegerForm::scales_operand(size_t index) const {
  return index == 0 || has_weight(*this) || float_op.kind().has(kElementwise);
}

int64_t IntegerForm::weight_axis() const {
  return is_any_of<ChannelsLast<ConvTranspose2D>, MatMul>(float_op) ? -1 : 0;
}

absl::StatusOr<Type> internal::infer_integer(const TypeContext& context, const IntegerForm& form) {
  constexpr size_t kBias = 2;
  const IntegerScaling& scaling = form.scaling;
  const bool may_take_floats = is_any_of<Identity>(form.float_op);
  COCO_ASSIGN_OR_RETURN(const DType from,
                        has_weight(form)  ? context.dtype(kQuantizedTypes, {0})
                        : may_take_floats ? context.dtype(kQuantizedTypes | DTypeSet{DType::kF32})
                        : form.scales_operand(1) ? context.dtype(kQuantizedTypes)
                                                 : context.dtype(kQuantizedTypes, {0}));
  const DType to = scaling.output_dtype == DType::kUnknown ? from : scaling.output_dtype;
  if (to != DType::kUnknown) COCO_RETURN_IF_ERROR(check_dtype("output_dtype", to, kQuantizedTypes));
  if (from == DType::kF32 && scaling.input != QuantizationParams())
    return error("it has an input_scale or an input_zero_point for an operand of f32");
  COCO_RETURN_IF_ERROR(check_quantization("input", scaling.input, from));
  COCO_RETURN_IF_ERROR(check_quantization("output", scaling.output, to));
  if (context.has(1) && form.scales_operand(1)) {
    COCO_ASSIGN_OR_RETURN(const DType other, context.dtype(kQuantizedTypes, {1}));
    COCO_RETURN_IF_ERROR(check_quantization("other", scaling.other, other));
  }
  if (has_weight(form) && context.has(kBias))
    COCO_RETURN_IF_ERROR(context.dtype(kIndexTypes, {kBias}).status());
  if (!(scaling.min <= scaling.max))
    return error("min is ", scaling.min, ", expected at most the max of ", scaling.max);
  COCO_RETURN_IF_ERROR(check_arithmetic(form, from, to));

  const size_t count = context.num_operands();
  absl::InlinedVector<Type, 4> types(count);
  absl::InlinedVector<const Type*, 4> present(count);
  absl::InlinedVector<const Tensor*, 4> parameters(count);
  for (size_t i = 0; i < count; ++i) {
    if (!context.has(i)) continue;
    const bool is_scaled = form.scales_operand(i);
    present[i] =
        &(types[i] = is_scaled ? context.type(i).with_dtype(DType::kF32) : context.type(i));
    if (!is_scaled) parameters[i] = context.constant(i);
  }
  ResultTypes results;
  COCO_RETURN_IF_ERROR(infer(*Access::record(form.float_op),
                             TypeContext(form.float_op.kind(), present, parameters), results));
  if (scaling.channel_scales && context.has(1) && context.type(1).has_rank() &&
      context.type(1).rank() < 2)
    return context.mismatch(1, "an axis for channel_scales");
  COCO_RETURN_IF_ERROR(check_channel_scales(form, results[0]));
  return results[0].with_dtype(to);
}

Value* internal::expand_integer(Builder& builder, Operands operands, const IntegerForm& form) {
  const IntegerScaling& scaling = form.scaling;
  const Tensor weight_scales =
      scaling.channel_scales ? scaling.channel_scales : Tensor::scalar(scaling.other.scale);
  std::vector<Value*> real(operands.begin(), operands.end());
  // An Identity may turn out to have floats, which DequantizeLinear does not take.
  if (is_any_of<Identity>(form.float_op) && scaling.input == QuantizationParams() &&
      !kQuantizedTypes.contains(real[0]->type().dtype())) {
    real[0] = cast_to(builder, real[0], DType::kF32);
  } else {
    real[0] = dequantized(builder, real[0], Tensor::scalar(scaling.input.scale),
                          scaling.input.zero_point, 0);
  }
  if (real.size() > 1 && form.scales_operand(1))
    real[1] =
        dequantized(builder, real[1], weight_scales, scaling.other.zero_point, form.weight_axis());
  if (real.size() > 2 && real[2] && form.scales_operand(2))
    real[2] = dequantized_bias(builder, real[2], scaling.input.scale, weight_scales);

  Value* y =
      is_any_of<Identity>(form.float_op) ? real[0] : builder.create(form.float_op, real)->result();
  const auto bound = [&](float limit) {
    return std::isfinite(limit) ? builder.constant(Tensor::scalar(limit)) : nullptr;
  };
  if (std::isfinite(scaling.min) || std::isfinite(scaling.max))
    y = builder.apply<Clip>({y, bound(scaling.min), bound(scaling.max)});

  Value* zero_point = nullptr;
  const bool has_own_type = dispatch<kQuantizedTypes>(scaling.output_dtype, [&](auto zero) {
    zero_point =
        builder.constant(Tensor::scalar(static_cast<decltype(zero)>(scaling.output.zero_point)));
  });
  if (!has_own_type) zero_point = zero_points(builder, scaling.output.zero_point, {}, operands[0]);
  return builder.apply<QuantizeLinear>(
      {y, builder.constant(Tensor::scalar(scaling.output.scale)), zero_point});
}

namespace {

// Each turns what the float op says into what the integer op does.
template <class Interface>
void quantize_answer(const Op* /*op*/, const IntegerScaling& /*scaling*/, Interface& /*answer*/) {}
void quantize_answer(const Op* op, const IntegerScaling& scaling, SlidingWindow& window) {
  if (!window.pad_value) return;
  window.pad_value = static_cast<double>(
      *window.pad_value == 0 ? scaling.input.zero_point
                             : IntegerScaling().range(op->operand(0)->type().dtype()).first);
}

}  // namespace

template <class Interface>
std::optional<Interface> internal::ask_integer(const Op* op) {
  const IntegerForm form = *IntegerForm::of(op->any_attributes());
  Graph alone;
  Builder builder(alone);
  absl::InlinedVector<Value*, 4> operands;
  for (const Value* x : op->operands()) {
    const bool is_scaled = form.scales_operand(operands.size());
    const Tensor* parameter = is_scaled ? nullptr : constant_of(x);
    Value*& stand_in = operands.emplace_back(parameter ? builder.constant(*parameter) : nullptr);
    if (x && !parameter)
      stand_in = alone.add_input("", is_scaled ? x->type().with_dtype(DType::kF32) : x->type());
  }
  std::optional<Interface> answer = Interface::of(builder.create(form.float_op, operands));
  if (answer) quantize_answer(op, form.scaling, *answer);
  return answer;
}

template std::optional<AxisMap> internal::ask_integer(const Op*);
template std::optional<SlidingWindow> internal::ask_integer(const Op*);
template std::optional<Work> internal::ask_integer(const Op*);

}  // namespace coco
