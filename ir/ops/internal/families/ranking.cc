#include "coco/ir/ops/ranking.h"

#include <optional>
#include <utility>

#include "coco/ir/graph/interfaces.h"
#include "coco/ir/ops/elementwise.h"
#include "coco/ir/ops/internal/operands/axes.h"
#include "coco/ir/ops/internal/operands/parameter_operands.h"

namespace coco {

absl::StatusOr<Type> internal::infer_arg_extreme(const TypeContext& context,
                                                 const ArgExtremeAttributes& attributes) {
  COCO_RETURN_IF_ERROR(context.dtype(kNumberTypes).status());
  if (!context.type(0).has_rank()) return Type::unranked(DType::kI64);
  Shape shape = context.type(0).shape();
  COCO_ASSIGN_OR_RETURN(const size_t axis, resolve_axis(attributes.axis, shape.size()));
  if (shape[axis] == 0) return context.mismatch(0, "at least one element on axis ", axis);
  shape[axis] = 1;
  if (!attributes.keepdims) shape.erase(shape.begin() + axis);
  return Type(DType::kI64, std::move(shape));
}

absl::StatusOr<std::vector<Type>> TopK::infer(const TypeContext& context,
                                              const Attributes& attributes) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kNumberTypes, {0}));
  COCO_RETURN_IF_ERROR(context.dtype({DType::kI64}, {1}).status());
  COCO_RETURN_IF_ERROR(internal::check_scalar_or_list_of_one(context, 1));
  if (!context.type(0).has_rank())
    return std::vector{Type::unranked(dtype), Type::unranked(DType::kI64)};
  Shape shape = context.type(0).shape();
  COCO_ASSIGN_OR_RETURN(const size_t axis, resolve_axis(attributes.axis, shape.size()));
  const Dim k = context.integers(1).value_or(Shape(1))[0];
  if (always_at_most(k, -1) || always_at_most(shape[axis] + 1, k)) {
    return error("k is ", k.to_string(), ", expected 0 to ", shape[axis].to_string());
  }
  shape[axis] = k;
  return std::vector{Type(dtype, shape), Type(DType::kI64, shape)};
}

template <class T>
std::optional<AxisMap> internal::ArgExtremeOp<T>::axis_map() const {
  if (this->attributes().keepdims) return AxisMap::along(this, 1, "axis");
  return named(map_without(this, {this->attributes().axis}), {"axis"});
}

template struct internal::ArgExtremeOp<ArgMax>;
template struct internal::ArgExtremeOp<ArgMin>;

std::optional<AxisMap> TopK::axis_map() const { return AxisMap::along(this, 1, "axis"); }

}  // namespace coco
