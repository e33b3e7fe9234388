#include "coco/ir/ops/elementwise.h"

#include <utility>

namespace coco::internal {

absl::StatusOr<Type> infer_elementwise(const TypeContext& context, DTypeSet allowed) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(allowed));
  Shape shape;
  for (size_t i = 0; i < context.num_operands(); ++i) {
    if (!context.type(i).has_rank()) return Type::unranked(dtype);
    COCO_ASSIGN_OR_RETURN(shape, broadcast(shape, context.type(i).shape()));
  }
  return Type(dtype, std::move(shape));
}

}  // namespace coco::internal
