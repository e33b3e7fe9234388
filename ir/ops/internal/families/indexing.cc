#include "coco/ir/ops/indexing.h"

#include <algorithm>
#include <utility>

#include "coco/ir/graph/interfaces.h"
#include "coco/ir/ops/internal/operands/parameter_operands.h"

namespace coco {
namespace {

enum Operand { kX, kIndices, kUpdates };

absl::StatusOr<Type> gathered_elements(const TypeContext& context, int64_t signed_axis) {
  COCO_RETURN_IF_ERROR(context.dtype(internal::kIndexTypes, {kIndices}).status());
  const Type& x = context.type(kX);
  if (!x.has_rank()) return context.type(kIndices).with_dtype(x.dtype());
  COCO_ASSIGN_OR_RETURN(const size_t axis, resolve_axis(signed_axis, x.rank()));
  COCO_ASSIGN_OR_RETURN(Shape shape, context.shape(kIndices, x.rank()));
  for (size_t i = 0; i < shape.size(); ++i) {
    if (i != axis && always_at_most(x.shape()[i] + 1, shape[i])) {
      return context.mismatch(kIndices, "at most ", x.shape()[i].to_string(), " on axis ", i);
    }
  }
  return Type(x.dtype(), std::move(shape));
}

absl::StatusOr<Type> gathered_slices(const TypeContext& context, int64_t batch_dims) {
  COCO_RETURN_IF_ERROR(context.dtype({DType::kI64}, {kIndices}).status());
  const Type& x = context.type(kX);
  if (!x.has_rank() || !context.type(kIndices).has_rank()) return Type::unranked(x.dtype());
  Shape shape = context.type(kIndices).shape();
  const auto rank = static_cast<int64_t>(x.rank());
  if (batch_dims < 0 || batch_dims >= std::min<int64_t>(rank, shape.size())) {
    return error("x is ", x.to_string(), " and indices is ", context.type(kIndices).to_string(),
                 ", expected an axis in each after ", batch_dims, " batch axes");
  }
  for (int64_t axis = 0; axis < batch_dims; ++axis) {
    const std::optional<Dim> shared = unify(shape[axis], x.shape()[axis]);
    if (!shared) return context.mismatch(kIndices, "the batch axes of ", x.to_string());
    shape[axis] = *shared;
  }
  if (!shape.back().is_static()) return Type::unranked(x.dtype());
  const int64_t depth = shape.back().value();
  if (depth < 1 || depth > rank - batch_dims) {
    return context.mismatch(kIndices, "1 to ", rank - batch_dims, " coordinates on its last axis");
  }
  shape.pop_back();
  shape.insert(shape.end(), x.shape().begin() + batch_dims + depth, x.shape().end());
  return Type(x.dtype(), std::move(shape));
}

// The updates have the type that the matching gather would give.
absl::StatusOr<Type> scattered(const TypeContext& context, const absl::StatusOr<Type>& gathered) {
  COCO_RETURN_IF_ERROR(gathered.status());
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(DTypeSet::all(), {kX, kUpdates}));
  if (gathered->has_rank()) {
    COCO_ASSIGN_OR_RETURN(const Shape updates, context.shape(kUpdates, gathered->rank()));
    for (size_t axis = 0; axis < updates.size(); ++axis) {
      if (never_equal(updates[axis], gathered->shape()[axis])) {
        return context.mismatch(kUpdates, gathered->to_string());
      }
    }
  }
  return context.type(kX).with_dtype(dtype);
}

}  // namespace

absl::StatusOr<Type> Gather::infer(const TypeContext& context, const Attributes& attributes) {
  COCO_RETURN_IF_ERROR(context.dtype(internal::kIndexTypes, {kIndices}).status());
  const Type& x = context.type(kX);
  const Type& indices = context.type(kIndices);
  if (!x.has_rank() || !indices.has_rank()) return Type::unranked(x.dtype());
  Shape shape = x.shape();
  COCO_ASSIGN_OR_RETURN(const size_t axis, resolve_axis(attributes.axis, shape.size()));
  shape.insert(shape.erase(shape.begin() + axis), indices.shape().begin(), indices.shape().end());
  return Type(x.dtype(), std::move(shape));
}

std::optional<Shape> Gather::integers(const TypeContext& context, const Attributes& attributes) {
  const std::optional<Shape> all = context.matrix_integers(kX);
  const std::optional<Shape> indices = context.matrix_integers(kIndices);
  if (!all || !indices) return std::nullopt;
  const Shape& shape = context.type(kX).shape();
  const size_t axis = *resolve_axis(attributes.axis, shape.size());
  std::vector<int64_t> picks;
  for (const Dim& index : *indices) {
    const int64_t pick = index.is_static() ? index.value() : shape[axis].value();
    picks.push_back(pick < 0 ? pick + shape[axis].value() : pick);
  }
  return internal::take_along(*all, shape, axis, picks);
}

absl::StatusOr<Type> GatherElements::infer(const TypeContext& context,
                                           const Attributes& attributes) {
  return gathered_elements(context, attributes.axis);
}

absl::StatusOr<Type> GatherND::infer(const TypeContext& context, const Attributes& attributes) {
  return gathered_slices(context, attributes.batch_dims);
}

absl::StatusOr<Type> ScatterElements::infer(const TypeContext& context,
                                            const Attributes& attributes) {
  return scattered(context, gathered_elements(context, attributes.axis));
}

absl::StatusOr<Type> ScatterND::infer(const TypeContext& context) {
  return scattered(context, gathered_slices(context, /*batch_dims=*/0));
}

absl::StatusOr<Type> NonZero::infer(const TypeContext& context) {
  const Type& x = context.type(0);
  Dim count;
  if (const Tensor* tensor = context.constant(0)) {
    dispatch<kComputableTypes>(tensor->dtype(), [&](auto zero) {
      const auto values = tensor->values<decltype(zero)>();
      count = std::count_if(values.begin(), values.end(),
                            [](auto value) { return static_cast<double>(value) != 0; });
    });
  }
  return Type(DType::kI64, {x.has_rank() ? Dim(static_cast<int64_t>(x.rank())) : Dim(), count});
}

std::optional<AxisMap> Gather::axis_map() const {
  const Type& x = operand(kX)->type();
  const Type& indices = operand(kIndices)->type();
  if (!x.has_rank() || !indices.has_rank()) return std::nullopt;
  using Axis = AxisMap::Axis;
  const size_t along = *resolve_axis(attributes().axis, x.rank());
  AxisMap map{{{}, {}}};
  for (size_t axis = 0; axis < x.rank(); ++axis) {
    map.operands[kX].push_back(
        axis == along ? Axis::dropped()
                      : Axis::parallel(axis < along ? axis : axis + indices.rank() - 1));
  }
  for (size_t axis = 0; axis < indices.rank(); ++axis)
    map.operands[kIndices].push_back(Axis::parallel(along + axis));
  return map;
}

}  // namespace coco
