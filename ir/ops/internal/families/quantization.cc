#include "coco/ir/ops/quantization.h"

#include <algorithm>

#include "coco/ir/graph/interfaces.h"
#include "coco/ir/ops/internal/operands/axes.h"
#include "coco/ir/ops/internal/operands/parameter_operands.h"

namespace coco {
namespace {

constexpr DTypeSet kRealTypes = {DType::kF32, DType::kF16, DType::kBF16};
constexpr DTypeSet kScaleTypes = kRealTypes | DTypeSet{DType::kF8E8M0};
constexpr DTypeSet kOnlyI32 = {DType::kI32};
constexpr DTypeSet kLinearlyQuantizedTypes = {
    DType::kI8,         DType::kU8,     DType::kI16,       DType::kU16,    DType::kI4,
    DType::kU4,         DType::kI2,     DType::kU2,        DType::kF4E2M1, DType::kF8E4M3FN,
    DType::kF8E4M3FNUZ, DType::kF8E5M2, DType::kF8E5M2FNUZ};

absl::Status check_choice(absl::string_view name, DType dtype, DTypeSet allowed) {
  return dtype == DType::kUnknown ? absl::OkStatus() : internal::check_dtype(name, dtype, allowed);
}

bool may_be_single(const Type& type) {
  return !type.has_rank() || (type.rank() <= 1 && !never_equal(product(type.shape()), 1));
}

bool may_have_shape(const Type& type, const Shape& shape) {
  return !type.has_rank() ||
         std::equal(shape.begin(), shape.end(), type.shape().begin(), type.shape().end(),
                    [](const Dim& a, const Dim& b) { return !never_equal(a, b); });
}

absl::Status check_granularity(const TypeContext& context, int64_t axis, int64_t block_size) {
  using Op = QuantizeLinear;
  if (block_size < 0) return error("block_size is ", block_size, ", expected at least 0");
  const Type& x = context.type(Op::kX);
  const Type& scale = context.type(Op::kScale);
  if (context.has(Op::kZeroPoint) && scale.has_rank()) {
    const Type& zero_point = context.type(Op::kZeroPoint);
    if (!may_have_shape(zero_point, scale.shape()) &&
        !(may_be_single(zero_point) && may_be_single(scale))) {
      return context.mismatch(Op::kZeroPoint, "the shape of scale, ", to_string(scale.shape()));
    }
  }
  if (may_be_single(scale) || !x.has_rank()) return absl::OkStatus();
  COCO_ASSIGN_OR_RETURN(const size_t along, resolve_axis(axis, x.rank()));
  Shape expected = {x.shape()[along]};
  if (block_size > 0) {
    expected = x.shape();
    expected[along] = ceil_div(expected[along], block_size);
  }
  if (may_have_shape(scale, expected)) return absl::OkStatus();
  return context.mismatch(Op::kScale, "one element or the shape ", to_string(expected));
}

}  // namespace

absl::StatusOr<Type> QuantizeLinear::infer(const TypeContext& context,
                                           const Attributes& attributes) {
  COCO_RETURN_IF_ERROR(context.dtype(kRealTypes | kOnlyI32, {kX}).status());
  COCO_RETURN_IF_ERROR(context.dtype(kScaleTypes | kOnlyI32, {kScale}).status());
  COCO_RETURN_IF_ERROR(check_choice("precision", attributes.precision, kFloatTypes));
  COCO_RETURN_IF_ERROR(
      check_choice("output_dtype", attributes.output_dtype, kLinearlyQuantizedTypes));
  COCO_RETURN_IF_ERROR(check_granularity(context, attributes.axis, attributes.block_size));
  const bool is_chosen = attributes.output_dtype != DType::kUnknown;
  COCO_ASSIGN_OR_RETURN(
      const DType dtype,
      context.dtype(is_chosen ? DTypeSet{attributes.output_dtype} : kLinearlyQuantizedTypes,
                    {kZeroPoint}));
  return context.type(kX).with_dtype(is_chosen                 ? attributes.output_dtype
                                     : context.has(kZeroPoint) ? dtype
                                                               : DType::kU8);
}

absl::StatusOr<Type> DequantizeLinear::infer(const TypeContext& context,
                                             const Attributes& attributes) {
  COCO_RETURN_IF_ERROR(
      context.dtype(kLinearlyQuantizedTypes | kOnlyI32, {kX, kZeroPoint}).status());
  COCO_RETURN_IF_ERROR(check_choice("output_dtype", attributes.output_dtype, kRealTypes));
  COCO_RETURN_IF_ERROR(check_granularity(context, attributes.axis, attributes.block_size));
  const bool is_chosen = attributes.output_dtype != DType::kUnknown;
  COCO_ASSIGN_OR_RETURN(const DType dtype,
                        context.dtype(is_chosen ? kScaleTypes : kRealTypes, {kScale}));
  return context.type(kX).with_dtype(is_chosen ? attributes.output_dtype : dtype);
}

absl::StatusOr<std::vector<Type>> DynamicQuantizeLinear::infer(const TypeContext& context) {
  COCO_RETURN_IF_ERROR(context.dtype({DType::kF32}).status());
  return std::vector{context.type(0).with_dtype(DType::kU8), Type(DType::kF32, {}),
                     Type(DType::kU8, {})};
}

namespace {

std::optional<AxisMap> quantization_axes(const Op* op, int64_t axis, bool is_blocked) {
  if (is_blocked) return AxisMap::along(op, 3, "axis");
  std::optional<AxisMap> map = AxisMap::aligned(op, 1);
  const Type& scale = op->operand(QuantizeLinear::kScale)->type();
  if (!map || scale.num_elements() == 1) return internal::named(map, {});
  const absl::StatusOr<size_t> along = resolve_axis(axis, map->operands[0].size());
  const auto is_list = [](const Value* value) {
    return !value || (value->type().has_rank() && value->type().rank() == 1);
  };
  if (!along.ok() || !is_list(op->operand(QuantizeLinear::kScale)) ||
      !is_list(op->operand(QuantizeLinear::kZeroPoint)))
    return std::nullopt;
  map->operands.resize(3, {AxisMap::Axis::parallel(*along)});
  return internal::named(map, {"axis", {}, {}, /*has_lists_along_axis=*/true});
}

}  // namespace

std::optional<AxisMap> QuantizeLinear::axis_map() const {
  return quantization_axes(this, attributes().axis, attributes().block_size > 0);
}

std::optional<AxisMap> DequantizeLinear::axis_map() const {
  return quantization_axes(this, attributes().axis, attributes().block_size > 0);
}

}  // namespace coco
