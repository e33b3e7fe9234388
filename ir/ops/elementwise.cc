#include "coco/ir/ops/elementwise.h"

#include <algorithm>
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

absl::Status check_stretches(const TypeContext& context, size_t index,
                             absl::Span<const Dim> shape) {
  if (!context.has(index) || !context.type(index).has_rank()) return absl::OkStatus();
  const Shape& own = context.type(index).shape();
  const auto stretches = [](const Dim& from, const Dim& to) {
    return !never_equal(from, 1) || !never_equal(from, to);
  };
  if (own.size() <= shape.size() &&
      std::equal(own.rbegin(), own.rend(), shape.rbegin(), stretches)) {
    return absl::OkStatus();
  }
  return context.mismatch(index, "a shape that broadcasts to ", to_string(shape));
}

}  // namespace coco::internal
