#include "coco/ir/ops/reduction.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "coco/ir/graph/interfaces.h"
#include "coco/ir/ops/internal/operands/axes.h"
#include "coco/ir/ops/internal/operands/parameter_operands.h"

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
  COCO_RETURN_IF_ERROR(check_scalar_or_list_of_one(context, 1));
  const Type& x = context.type(0);
  if (x.has_rank()) COCO_RETURN_IF_ERROR(axes_operand(context, 1, x.rank()).status());
  return x.with_dtype(dtype);
}

namespace {

std::optional<AxisMap> reduction_axes(const Op* op,
                                      const internal::ReductionAttributes& attributes) {
  const Type& x = op->operand(0)->type();
  auto axes = op->operand(1) ? internal::listed_axes(op, 1) : std::vector<int64_t>();
  if (!axes || !x.has_rank()) return std::nullopt;
  if (axes->empty() && !attributes.noop_with_empty_axes) {
    axes->resize(x.rank());
    std::iota(axes->begin(), axes->end(), 0);
  }
  return internal::named(
      attributes.keepdims ? AxisMap::aligned(op, 1, *axes) : internal::map_without(op, *axes),
      {"", 1});
}

}  // namespace

template <class T, const DTypeSet& Allowed>
std::optional<AxisMap> internal::ReductionOp<T, Allowed>::axis_map() const {
  return reduction_axes(this, this->attributes());
}

template <class T>
std::optional<AxisMap> internal::CumulativeOp<T>::axis_map() const {
  const auto axis = listed_axes(this, 1);
  return axis ? named(AxisMap::aligned(this, 1, *axis), {"", 1}) : std::nullopt;
}

template struct internal::ReductionOp<ReduceSum>;
template struct internal::ReductionOp<ReduceProd>;
template struct internal::ReductionOp<ReduceMean>;
template struct internal::ReductionOp<ReduceMin, internal::kExtremeTypes>;
template struct internal::ReductionOp<ReduceMax, internal::kExtremeTypes>;
template struct internal::ReductionOp<ReduceL1>;
template struct internal::ReductionOp<ReduceL2>;
template struct internal::ReductionOp<ReduceSumSquare>;
template struct internal::ReductionOp<ReduceLogSum>;
template struct internal::ReductionOp<ReduceLogSumExp>;
template struct internal::CumulativeOp<CumSum>;
template struct internal::CumulativeOp<CumProd>;

}  // namespace coco
