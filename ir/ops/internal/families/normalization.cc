#include "coco/ir/ops/normalization.h"

#include <algorithm>

#include "coco/ir/graph/interfaces.h"
#include "coco/ir/ops/elementwise.h"
#include "coco/ir/ops/internal/operands/axes.h"

namespace coco {
namespace {

absl::Status check_stash_type(DType dtype) {
  if (kFloatTypes.contains(dtype)) return absl::OkStatus();
  return error("stash_type is ", to_string(dtype), ", expected ", kFloatTypes.to_string());
}

// Checks all but the element types.
absl::Status check_trailing_norm(const TypeContext& context,
                                 const internal::TrailingNormAttributes& attributes) {
  COCO_RETURN_IF_ERROR(check_stash_type(attributes.stash_type));
  const Type& x = context.type(0);
  if (!x.has_rank()) return absl::OkStatus();
  for (size_t i = 1; i < context.num_operands(); ++i) {
    COCO_RETURN_IF_ERROR(internal::check_stretches(context, i, x.shape()));
  }
  return resolve_axis(attributes.axis, x.rank()).status();
}

// The length of every operand after the first, each of which lists a value for each channel.
absl::StatusOr<Dim> shared_channels(const TypeContext& context, Dim channels) {
  for (size_t operand = 1; operand < context.num_operands(); ++operand) {
    COCO_ASSIGN_OR_RETURN(const Shape shape, context.shape(operand, 1));
    const std::optional<Dim> shared = unify(channels, shape[0]);
    if (!shared)
      return context.mismatch(operand, "[", channels.to_string(), "], one for each channel");
    channels = *shared;
  }
  return channels;
}

}  // namespace

absl::StatusOr<Type> BatchNorm::infer(const TypeContext& context) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kFloatTypes, {kInput}));
  COCO_RETURN_IF_ERROR(context.dtype(kFloatTypes, {kScale, kBias}).status());
  COCO_RETURN_IF_ERROR(context.dtype(kFloatTypes, {kMean, kVariance}).status());

  const Type& input = context.type(kInput);
  if (input.has_rank() && input.rank() == 0) return context.mismatch(kInput, "rank 1 or more");
  const Dim channels = !input.has_rank() ? Dim() : input.rank() == 1 ? Dim(1) : input.shape()[1];
  COCO_RETURN_IF_ERROR(shared_channels(context, channels).status());
  return input.with_dtype(dtype);
}

absl::StatusOr<Type> LayerNorm::infer(const TypeContext& context, const Attributes& attributes) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kFloatTypes));
  COCO_RETURN_IF_ERROR(check_trailing_norm(context, attributes));
  return context.type(kX).with_dtype(dtype);
}

absl::StatusOr<std::vector<Type>> LayerNormStatistics::infer(const TypeContext& context,
                                                             const Attributes& attributes) {
  COCO_RETURN_IF_ERROR(context.dtype(kFloatTypes).status());
  COCO_RETURN_IF_ERROR(check_trailing_norm(context, attributes));
  if (!context.type(0).has_rank()) return std::vector(2, Type::unranked(attributes.stash_type));
  Shape shape = context.type(0).shape();
  std::fill(shape.begin() + *resolve_axis(attributes.axis, shape.size()), shape.end(), 1);
  return std::vector(2, Type(attributes.stash_type, shape));
}

absl::StatusOr<Type> RMSNorm::infer(const TypeContext& context, const Attributes& attributes) {
  COCO_RETURN_IF_ERROR(context.dtype(kFloatTypes, {0}).status());
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kFloatTypes, {1}));
  COCO_RETURN_IF_ERROR(check_trailing_norm(context, attributes));
  return context.type(0).with_dtype(dtype);
}

absl::StatusOr<Type> InstanceNorm::infer(const TypeContext& context) {
  return GroupNorm::infer(context, {});
}

absl::StatusOr<Type> GroupNorm::infer(const TypeContext& context, const Attributes& attributes) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kFloatTypes));
  COCO_RETURN_IF_ERROR(check_stash_type(attributes.stash_type));
  const Type& input = context.type(0);
  if (input.has_rank() && input.rank() < 2) return context.mismatch(0, "rank 2 or more");
  COCO_ASSIGN_OR_RETURN(const Dim channels,
                        shared_channels(context, input.has_rank() ? input.shape()[1] : Dim()));
  const int64_t groups = attributes.num_groups;
  if (groups < 1 || (channels.is_static() && channels.value() % groups != 0)) {
    return error("num_groups is ", groups, ", expected a divisor of the ", channels.to_string(),
                 " channels");
  }
  return input.with_dtype(dtype);
}

absl::StatusOr<Type> MeanVarianceNorm::infer(const TypeContext& context,
                                             const Attributes& attributes) {
  return internal::infer_along(context, attributes.axes);
}

absl::StatusOr<Type> LpNorm::infer(const TypeContext& context, const Attributes& attributes) {
  if (attributes.p != 1 && attributes.p != 2)
    return error("p is ", attributes.p, ", expected 1 or 2");
  return internal::infer_along(context, {attributes.axis});
}

absl::StatusOr<Type> LRN::infer(const TypeContext& context, const Attributes& attributes) {
  if (attributes.size < 1) return error("size is ", attributes.size, ", expected at least 1");
  const Type& x = context.type(0);
  if (x.has_rank() && x.rank() < 2) return context.mismatch(0, "rank 2 or more");
  return internal::infer_along(context, {});
}

absl::StatusOr<Type> internal::infer_along(const TypeContext& context, Sizes axes) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kFloatTypes));
  const Type& x = context.type(0);
  for (const int64_t axis : axes) {
    if (x.has_rank()) COCO_RETURN_IF_ERROR(resolve_axis(axis, x.rank()).status());
  }
  return x.with_dtype(dtype);
}

namespace {

// For an op whose operands after the first are lists along the channels.
std::optional<AxisMap> channel_norm_axes(const Op* op, Sizes mixed) {
  std::optional<AxisMap> map = AxisMap::aligned(op, 1, mixed);
  if (!map || map->operands[0].size() < 2) return std::nullopt;
  const AxisMap::Axis channels = map->operands[0][1];
  map->operands.resize(op->num_operands(), {channels});
  return map;
}

std::optional<AxisMap> trailing_norm_axes(const Op* op, size_t operands, int64_t axis) {
  return internal::named(AxisMap::aligned(op, operands, internal::axes_from(op, axis)), {});
}

std::optional<Weights> channel_norm_weights(const Op* op) {
  const Type& type = op->result()->type();
  return type.has_rank() && type.rank() >= 2 ? std::optional(Weights{1, 2}) : std::nullopt;
}

// Only a scale that is a list along the last axis has one number for each channel.
std::optional<Weights> trailing_norm_weights(const Op* op, std::optional<size_t> bias) {
  const Type& type = op->result()->type();
  if (!type.has_rank() || type.rank() == 0 ||
      !certainly_same_shape(op->operand(1)->type(), Type(type.dtype(), {type.shape().back()}))) {
    return std::nullopt;
  }
  return Weights{1, bias, 0, type.rank() - 1};
}

}  // namespace

std::optional<AxisMap> BatchNorm::axis_map() const { return channel_norm_axes(this, {}); }

std::optional<Weights> BatchNorm::weights() const { return channel_norm_weights(this); }

std::optional<AxisMap> LayerNorm::axis_map() const {
  return trailing_norm_axes(this, 3, attributes().axis);
}

std::optional<Weights> LayerNorm::weights() const { return trailing_norm_weights(this, kBias); }

std::optional<AxisMap> LayerNormStatistics::axis_map() const {
  return trailing_norm_axes(this, 1, attributes().axis);
}

std::optional<AxisMap> RMSNorm::axis_map() const {
  return trailing_norm_axes(this, 2, attributes().axis);
}

std::optional<Weights> RMSNorm::weights() const {
  return trailing_norm_weights(this, std::nullopt);
}

std::optional<AxisMap> InstanceNorm::axis_map() const {
  return channel_norm_axes(this, internal::axes_from(this, 2));
}

std::optional<Weights> InstanceNorm::weights() const { return channel_norm_weights(this); }

std::optional<AxisMap> GroupNorm::axis_map() const {
  return channel_norm_axes(this, internal::axes_from(this, 1));
}

std::optional<Weights> GroupNorm::weights() const { return channel_norm_weights(this); }

std::optional<AxisMap> MeanVarianceNorm::axis_map() const {
  const std::vector<int64_t>& axes = attributes().axes;
  return internal::named(
      AxisMap::aligned(this, 1, axes.empty() ? internal::axes_from(this, 0) : axes), {"axes"});
}

std::optional<AxisMap> LpNorm::axis_map() const { return AxisMap::along(this, 1, "axis"); }

std::optional<AxisMap> LRN::axis_map() const { return AxisMap::aligned(this, 1, {1}); }

std::optional<Work> LRN::work() const {
  return Work{result()->type().num_elements() * attributes().size};
}

template <class T>
std::optional<AxisMap> internal::AlongAxisOp<T>::axis_map() const {
  return AxisMap::along(this, 1, "axis");
}

template struct internal::AlongAxisOp<Softmax>;
template struct internal::AlongAxisOp<LogSoftmax>;
template struct internal::AlongAxisOp<Hardmax>;

}  // namespace coco
