#include "coco/ir/ops/optional.h"

namespace coco {

absl::StatusOr<Type> Optional::infer(const TypeContext& context, const Attributes& attributes) {
  if (!context.has(0) && !attributes.type) return error("found neither x nor type, expected one");
  const Type& held = context.has(0) ? context.type(0) : *attributes.type;
  if (held.kind() == Type::Kind::kOptional || held.kind() == Type::Kind::kOpaque)
    return error("it would hold ", held.to_string(), ", expected a tensor or a sequence");
  return Type::optional(held);
}

}  // namespace coco
