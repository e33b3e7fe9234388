#include "coco/ir/ops/random.h"

#include "coco/ir/ops/internal/operands/parameter_operands.h"
#include "coco/ir/ops/window.h"

namespace coco {

absl::StatusOr<Type> internal::infer_random(DType dtype, Sizes shape) {
  COCO_RETURN_IF_ERROR(check_dtype("dtype", dtype, kFloatTypes));
  COCO_RETURN_IF_ERROR(check_at_least("shape", shape, 0));
  return Type(dtype, Shape(shape.begin(), shape.end()));
}

absl::StatusOr<Type> internal::infer_random_like(const TypeContext& context, DType dtype,
                                                 DTypeSet allowed) {
  if (dtype == DType::kUnknown) {
    COCO_ASSIGN_OR_RETURN(dtype, context.dtype(allowed));
  } else {
    COCO_RETURN_IF_ERROR(check_dtype("dtype", dtype, allowed));
  }
  return context.type(0).with_dtype(dtype);
}

absl::StatusOr<Type> Bernoulli::infer(const TypeContext& context, const Attributes& attributes) {
  COCO_RETURN_IF_ERROR(context.dtype(kFloatTypes).status());
  return internal::infer_random_like(context, attributes.dtype, kComputableTypes);
}

absl::StatusOr<Type> Multinomial::infer(const TypeContext& context, const Attributes& attributes) {
  COCO_RETURN_IF_ERROR(context.dtype(kFloatTypes).status());
  COCO_RETURN_IF_ERROR(internal::check_dtype("dtype", attributes.dtype, internal::kIndexTypes));
  if (attributes.sample_size < 0)
    return error("sample_size is ", attributes.sample_size, ", expected at least 0");
  COCO_ASSIGN_OR_RETURN(const Shape logits, context.shape(0, 2));
  if (logits[1] == 0) return context.mismatch(0, "at least one class");
  return Type(attributes.dtype, {logits[0], attributes.sample_size});
}

}  // namespace coco
