#include "coco/ir/ops/pool.h"

#include <algorithm>
#include <utility>

namespace coco {

absl::StatusOr<Type> internal::infer_pool(const TypeContext& context, DTypeSet allowed,
                                          Sizes window, const Sliding& sliding) {
  COCO_RETURN_IF_ERROR(sliding.validate());
  COCO_RETURN_IF_ERROR(check_at_least("window", window, 1));
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(allowed));
  COCO_ASSIGN_OR_RETURN(Shape shape, context.shape(0, sliding.rank() + 2));
  for (size_t axis = 0; axis < sliding.rank(); ++axis) {
    COCO_ASSIGN_OR_RETURN(shape[axis + 2], sliding.positions(axis, shape[axis + 2], window[axis]));
  }
  return Type(dtype, std::move(shape));
}

absl::Status internal::check_norm_order(int64_t p) {
  return p >= 1 ? absl::OkStatus() : error("p is ", p, ", expected at least 1");
}

absl::StatusOr<Type> GlobalAvgPool::infer(const TypeContext& context) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kFloatTypes));
  if (!context.type(0).has_rank()) return Type::unranked(dtype);
  Shape shape = context.type(0).shape();
  if (shape.size() < 2) return context.mismatch(0, "rank 2 or more");
  std::fill(shape.begin() + 2, shape.end(), 1);
  return Type(dtype, std::move(shape));
}

absl::StatusOr<Type> GlobalMaxPool::infer(const TypeContext& context) {
  return GlobalAvgPool::infer(context);
}

absl::StatusOr<Type> GlobalLpPool::infer(const TypeContext& context, const Attributes& attributes) {
  COCO_RETURN_IF_ERROR(internal::check_norm_order(attributes.p));
  return GlobalAvgPool::infer(context);
}

}  // namespace coco
