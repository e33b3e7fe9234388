#include "coco/ir/ops/reduction.h"

#include <algorithm>
#include <utility>

#include "coco/ir/ops/axes.h"

namespace coco {

absl::StatusOr<Type> internal::infer_reduction(const TypeContext& context, DTypeSet allowed,
                                               const ReductionAttributes& attributes) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(allowed, {0}));
  COCO_RETURN_IF_ERROR(context.dtype({DType::kI64}, {1}).status());
  const Type& x = context.type(0);
  const Dim count = !context.has(1)              ? 0
                    : context.type(1).has_rank() ? product(context.type(1).shape())
                                                 : Dim();
  if (count == 0 && attributes.noop_with_empty_axes) return x.with_dtype(dtype);
  if (count == 0 && !attributes.keepdims) return Type(dtype, {});
  if (!x.has_rank()) return Type::unranked(dtype);
  if (count == 0) return Type(dtype, Shape(x.rank(), 1));

  COCO_ASSIGN_OR_RETURN(const auto axes, axes_operand(context, 1, x.rank()));
  if (!axes && !attributes.keepdims) {
    if (!count.is_static()) return Type::unranked(dtype);
    if (static_cast<size_t>(count.value()) <= x.rank()) {
      return Type(dtype, Shape(x.rank() - count.value()));
    }
    return context.mismatch(1, "at most ", x.rank(), " axes");
  }
  Shape shape;
  for (size_t axis = 0; axis < x.rank(); ++axis) {
    const Dim& dim = x.shape()[axis];
    if (!axes) {
      shape.push_back(dim == 1 ? dim : Dim());
    } else if (std::find(axes->begin(), axes->end(), axis) == axes->end()) {
      shape.push_back(dim);
    } else if (attributes.keepdims) {
      shape.push_back(1);
    }
  }
  return Type(dtype, std::move(shape));
}

std::optional<Shape> ReduceProd::integers(const TypeContext& context,
                                          const Attributes& attributes) {
  const std::optional<Shape> elements = context.integers(0);
  const std::optional<Shape> axes = context.has(1) ? context.integers(1) : Shape();
  if (!elements || !axes) return std::nullopt;
  return axes->empty() && attributes.noop_with_empty_axes ? *elements : Shape{product(*elements)};
}

absl::StatusOr<Type> internal::infer_cumulative(const TypeContext& context) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kWideNumberTypes, {0}));
  COCO_RETURN_IF_ERROR(context.dtype({DType::kI32, DType::kI64}, {1}).status());
  COCO_RETURN_IF_ERROR(check_one_element(context, 1));
  const Type& x = context.type(0);
  if (x.has_rank()) COCO_RETURN_IF_ERROR(axes_operand(context, 1, x.rank()).status());
  return x.with_dtype(dtype);
}

}  // namespace coco
