#include "coco/ir/ops/determinant.h"

#include "coco/ir/graph/interfaces.h"

namespace coco {

absl::StatusOr<Type> Det::infer(const TypeContext& context) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kFloatTypes));
  if (!context.type(0).has_rank()) return Type::unranked(dtype);
  const Shape& shape = context.type(0).shape();
  if (shape.size() < 2 || never_equal(shape.back(), shape[shape.size() - 2]))
    return context.mismatch(0, "square matrices");
  return Type(dtype, Shape(shape.begin(), shape.end() - 2));
}

std::optional<Work> Det::work() const {
  const Type& x = operand(0)->type();
  if (!x.has_rank()) return std::nullopt;
  return Work{floor_div(x.num_elements() * x.shape().back(), 3)};
}

}  // namespace coco
