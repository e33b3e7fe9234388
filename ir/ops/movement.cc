#include "coco/ir/ops/movement.h"

#include <utility>

#include "coco/ir/ops/axes.h"

namespace coco {

absl::StatusOr<Type> Concat::infer(const TypeContext& context, const Attributes& attributes) {
  if (context.num_operands() == 0) return error("found 0 operands, expected at least 1");
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(DTypeSet::all()));
  size_t ranked = 0;
  while (!context.type(ranked).has_rank()) {
    if (++ranked == context.num_operands()) return Type::unranked(dtype);
  }

  Shape result = context.type(ranked).shape();
  COCO_ASSIGN_OR_RETURN(const size_t axis, resolve_axis(attributes.axis, result.size()));
  result[axis] = 0;
  for (size_t operand = 0; operand < context.num_operands(); ++operand) {
    COCO_ASSIGN_OR_RETURN(const Shape shape, context.shape(operand, result.size()));
    for (size_t i = 0; i < result.size(); ++i) {
      const std::optional<Dim> dim = i == axis ? result[i] + shape[i] : unify(result[i], shape[i]);
      if (!dim)
        return context.mismatch(operand, result[i].to_string(), " on axis ", i, " like the others");
      result[i] = *dim;
    }
  }
  return Type(dtype, std::move(result));
}

absl::StatusOr<Type> Pad::infer(const TypeContext& context) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(DTypeSet::all(), {kX, kValue}));
  COCO_RETURN_IF_ERROR(context.dtype({DType::kI64}, {kPads}).status());
  COCO_RETURN_IF_ERROR(context.shape(kPads, 1).status());
  if (context.has(kValue) && context.type(kValue).has_rank() &&
      never_equal(product(context.type(kValue).shape()), 1)) {
    return context.mismatch(kValue, "one element");
  }
  if (!context.type(kX).has_rank()) return Type::unranked(dtype);

  Shape shape = context.type(kX).shape();
  COCO_ASSIGN_OR_RETURN(const auto axes, internal::axes_operand(context, kAxes, shape.size()));
  const std::optional<Shape> pads = context.integers(kPads);
  if (!axes || !pads) return Type(dtype, Shape(shape.size()));
  if (pads->size() != 2 * axes->size()) {
    return context.mismatch(kPads, 2 * axes->size(), " amounts, two for each axis");
  }
  for (size_t i = 0; i < axes->size(); ++i) {
    Dim& dim = shape[(*axes)[i]];
    dim = dim + (*pads)[i] + (*pads)[axes->size() + i];
  }
  return Type(dtype, std::move(shape));
}

}  // namespace coco
