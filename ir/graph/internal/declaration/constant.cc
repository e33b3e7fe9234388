#include "coco/ir/graph/constant.h"

#include "coco/ir/graph/cast.h"

namespace coco {

absl::StatusOr<Type> Constant::infer(const TypeContext& /*context*/, const Attributes& attributes) {
  if (!attributes.value) return error("value is none, expected a tensor");
  return attributes.value.type();
}

const Tensor* constant_of(const Value* value) {
  const auto* constant = value ? dyn_cast<Constant>(value->producer()) : nullptr;
  return constant && constant->attributes().value ? &constant->attributes().value : nullptr;
}

}  // namespace coco
