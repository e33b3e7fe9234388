#include "coco/ir/ops/normalization.h"

namespace coco {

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

absl::StatusOr<Type> Softmax::infer(const TypeContext& context, const Attributes& attributes) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kFloatTypes));
  const Type& x = context.type(0);
  if (x.has_rank()) COCO_RETURN_IF_ERROR(resolve_axis(attributes.axis, x.rank()).status());
  return x.with_dtype(dtype);
}

}  // namespace coco
