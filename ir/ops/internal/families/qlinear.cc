#include "coco/ir/ops/qlinear.h"

#include <utility>

#include "coco/ir/graph/builder.h"
#include "coco/ir/graph/interfaces.h"
#include "coco/ir/ops/conversion.h"
#include "coco/ir/ops/elementwise.h"
#include "coco/ir/ops/internal/operands/convolution.h"
#include "coco/ir/ops/internal/operands/parameter_operands.h"
#include "coco/ir/ops/matmul.h"
#include "coco/ir/ops/quantization.h"
#include "coco/ir/ops/reshape.h"

namespace coco {
namespace {

constexpr DTypeSet kByteTypes = {DType::kI8, DType::kU8};
constexpr DTypeSet kRescalingTypes = {DType::kF32, DType::kF16, DType::kBF16};
constexpr size_t kNoOperand = ~size_t{0};

// Fails unless the operand is absent, or may have one element or be a list of `channels`.
absl::Status check_per_channel(const TypeContext& context, size_t index, const Dim& channels) {
  if (internal::check_one_element(context, index, DTypeSet::all()).ok()) return absl::OkStatus();
  return internal::check_shape(context, index, {channels});
}

// The type of the result of a QLinearConv or a QLinearMatMul, whose operands are in one order.
absl::StatusOr<DType> requantized_dtype(const TypeContext& context) {
  using Op = QLinearMatMul;
  COCO_RETURN_IF_ERROR(context.dtype(kByteTypes, {Op::kA, Op::kAZeroPoint}).status());
  COCO_RETURN_IF_ERROR(context.dtype(kByteTypes, {Op::kB, Op::kBZeroPoint}).status());
  COCO_RETURN_IF_ERROR(
      context.dtype(kRescalingTypes, {Op::kAScale, Op::kBScale, Op::kScale}).status());
  for (const size_t single : {Op::kAScale, Op::kAZeroPoint, Op::kScale, Op::kZeroPoint})
    COCO_RETURN_IF_ERROR(internal::check_one_element(context, single, DTypeSet::all()));
  return context.dtype(kByteTypes, {Op::kZeroPoint});
}

Value* reshaped(Builder& builder, Value* x, Sizes shape) {
  const auto rank = static_cast<int64_t>(shape.size());
  return builder.apply<Reshape>({x, builder.constant(Tensor::of<int64_t>({rank}, shape))});
}

// A list or a scalar, with `count` axes of size 1 after it.
Value* before_axes(Builder& builder, Value* list, size_t count) {
  std::vector<int64_t> shape(count + 1, 1);
  shape[0] = -1;
  return reshaped(builder, list, shape);
}

// `weight_scale` broadcasts to `sums`.
Value* requantized(Builder& builder, Value* sums, Value* weight_scale, Operands operands) {
  const auto in_f32 = [&](Value* x) { return internal::cast_to(builder, x, DType::kF32); };
  const auto scalar = [&](size_t index) { return reshaped(builder, operands[index], {}); };
  Value* factor =
      builder.apply<Mul>({in_f32(scalar(QLinearMatMul::kAScale)), in_f32(weight_scale)});
  factor = builder.apply<Div>({factor, in_f32(scalar(QLinearMatMul::kScale))});
  return builder.apply<QuantizeLinear>({builder.apply<Mul>({in_f32(sums), factor}),
                                        builder.constant(Tensor::scalar(1.0F)),
                                        scalar(QLinearMatMul::kZeroPoint)});
}

template <class Convolution>
SlidingWindow window_of(const Convolution* op) {
  const internal::Sliding sliding(op->attributes());
  const Shape weight = internal::weight_shape(op->operand(Convolution::kWeight), sliding.rank());
  return sliding.describe(absl::MakeSpan(weight).subspan(2));
}

}  // namespace

template <size_t Rank>
absl::StatusOr<Type> ConvInteger<Rank>::infer(const TypeContext& context,
                                              const Attributes& attributes) {
  COCO_RETURN_IF_ERROR(context.dtype(kByteTypes, {kInput, kInputZeroPoint}).status());
  COCO_RETURN_IF_ERROR(context.dtype(kByteTypes, {kWeight, kWeightZeroPoint}).status());
  COCO_RETURN_IF_ERROR(internal::check_one_element(context, kInputZeroPoint, kByteTypes));
  COCO_ASSIGN_OR_RETURN(Shape shape,
                        internal::convolved_shape(context, internal::Sliding(attributes),
                                                  attributes.group, kWeight, kNoOperand));
  COCO_RETURN_IF_ERROR(check_per_channel(context, kWeightZeroPoint, shape[1]));
  return Type(DType::kI32, std::move(shape));
}

// Doubles hold every sum exactly.
template <size_t Rank>
std::vector<Value*> ConvInteger<Rank>::expand(Builder& builder, Operands operands,
                                              const Attributes& attributes) {
  const auto centered = [&](Value* x, Value* zero_point) {
    x = internal::cast_to(builder, x, DType::kF64);
    if (!zero_point) return x;
    zero_point = internal::cast_to(builder, zero_point, DType::kF64);
    return builder.apply<Sub>({x, before_axes(builder, zero_point, Rank + 1)});
  };
  Value* sums = builder.apply<Conv<Rank>>({centered(operands[kInput], operands[kInputZeroPoint]),
                                           centered(operands[kWeight], operands[kWeightZeroPoint])},
                                          attributes);
  return {internal::cast_to(builder, sums, DType::kI32)};
}

template <size_t Rank>
std::optional<SlidingWindow> ConvInteger<Rank>::sliding_window() const {
  return window_of(this);
}

template <size_t Rank>
std::optional<Work> ConvInteger<Rank>::work() const {
  return internal::convolution_work(this->result(),
                                    internal::weight_shape(this->operand(kWeight), Rank));
}

template <size_t Rank>
absl::StatusOr<Type> QLinearConv<Rank>::infer(const TypeContext& context,
                                              const Attributes& attributes) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, requantized_dtype(context));
  COCO_RETURN_IF_ERROR(context.dtype({DType::kF32}, {kScale}).status());
  COCO_RETURN_IF_ERROR(context.dtype({DType::kI32}, {kBias}).status());
  COCO_ASSIGN_OR_RETURN(Shape shape,
                        internal::convolved_shape(context, internal::Sliding(attributes),
                                                  attributes.group, kWeight, kBias));
  COCO_RETURN_IF_ERROR(check_per_channel(context, kWeightScale, shape[1]));
  COCO_RETURN_IF_ERROR(check_per_channel(context, kWeightZeroPoint, shape[1]));
  return Type(dtype, std::move(shape));
}

template <size_t Rank>
std::vector<Value*> QLinearConv<Rank>::expand(Builder& builder, Operands operands,
                                              const Attributes& attributes) {
  Value* sums = builder.apply<ConvInteger<Rank>>(
      {operands[kInput], operands[kWeight], operands[kInputZeroPoint], operands[kWeightZeroPoint]},
      attributes);
  if (operands[kBias])
    sums = builder.apply<Add>({sums, before_axes(builder, operands[kBias], Rank)});
  return {requantized(builder, sums, before_axes(builder, operands[kWeightScale], Rank), operands)};
}

template <size_t Rank>
std::optional<SlidingWindow> QLinearConv<Rank>::sliding_window() const {
  return window_of(this);
}

template <size_t Rank>
std::optional<Work> QLinearConv<Rank>::work() const {
  return internal::convolution_work(this->result(),
                                    internal::weight_shape(this->operand(kWeight), Rank));
}

template struct ConvInteger<1>;
template struct ConvInteger<2>;
template struct ConvInteger<3>;
template struct QLinearConv<1>;
template struct QLinearConv<2>;
template struct QLinearConv<3>;

absl::StatusOr<Type> QLinearMatMul::infer(const TypeContext& context) {
  for (const size_t single : {kAScale, kAZeroPoint, kScale, kZeroPoint}) {
    if (!internal::check_one_element(context, single, DTypeSet::all()).ok())
      return absl::UnimplementedError("it has a scale for each row");
  }
  COCO_ASSIGN_OR_RETURN(const DType dtype, requantized_dtype(context));
  COCO_ASSIGN_OR_RETURN(Type type, internal::infer_product(context, kB, dtype));
  if (!type.has_rank()) return type;
  // A scale for each column, in the shape of a row of b or of the result.
  Shape row = context.type(kB).shape();
  row[std::max<size_t>(row.size(), 2) - 2] = 1;
  for (const size_t index : {kBScale, kBZeroPoint}) {
    COCO_RETURN_IF_ERROR(internal::check_stretches(context, index, row));
    if (context.type(index).num_elements() != 1)
      COCO_RETURN_IF_ERROR(internal::check_stretches(context, index, type.shape()));
  }
  return type;
}

std::vector<Value*> QLinearMatMul::expand(Builder& builder, Operands operands) {
  Value* sums = builder.apply<MatMulInteger>({operands[kA], operands[kB],
                                              reshaped(builder, operands[kAZeroPoint], {}),
                                              operands[kBZeroPoint]});
  Value* scale = operands[kBScale];
  if (scale->type().num_elements() == 1) scale = reshaped(builder, scale, {});
  return {requantized(builder, sums, scale, operands)};
}

std::optional<Work> QLinearMatMul::work() const {
  return internal::product_work(this, /*is_transposed=*/false);
}

}  // namespace coco
