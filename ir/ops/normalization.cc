#include "coco/ir/ops/normalization.h"

#include <algorithm>

#include "coco/ir/ops/elementwise.h"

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

}  // namespace

absl::StatusOr<Type> BatchNorm::infer(const TypeContext& context) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kFloatTypes, {kInput}));
  COCO_RETURN_IF_ERROR(context.dtype(kFloatTypes, {kScale, kBias}).status());
  COCO_RETURN_IF_ERROR(context.dtype(kFloatTypes, {kMean, kVariance}).status());

  const Type& input = context.type(kInput);
  if (input.has_rank() && input.rank() == 0) return context.mismatch(kInput, "rank 1 or more");
  Dim channels = !input.has_rank() ? Dim() : input.rank() == 1 ? Dim(1) : input.shape()[1];
  for (const size_t operand : {kScale, kBias, kMean, kVariance}) {
    COCO_ASSIGN_OR_RETURN(const Shape shape, context.shape(operand, 1));
    const std::optional<Dim> shared = unify(channels, shape[0]);
    if (!shared)
      return context.mismatch(operand, "[", channels.to_string(), "], one for each channel");
    channels = *shared;
  }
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

absl::StatusOr<Type> Softmax::infer(const TypeContext& context, const Attributes& attributes) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kFloatTypes));
  const Type& x = context.type(0);
  if (x.has_rank()) COCO_RETURN_IF_ERROR(resolve_axis(attributes.axis, x.rank()).status());
  return x.with_dtype(dtype);
}

}  // namespace coco
