#include "coco/ir/ops/image.h"

#include <numeric>
#include <utility>

#include "coco/ir/graph/shapes.h"
#include "coco/ir/ops/internal/operands/parameter_operands.h"
#include "coco/ir/ops/window.h"

namespace coco {

using internal::per_axis;
using internal::sizes_operand;

absl::StatusOr<std::vector<int64_t>> internal::per_axis(absl::string_view name, Sizes list,
                                                        size_t count, int64_t otherwise) {
  if (list.empty()) return std::vector<int64_t>(count, otherwise);
  if (list.size() != count)
    return error(name, " has ", count_of(list.size(), "number"), ", expected ", count);
  COCO_RETURN_IF_ERROR(check_at_least(name, list, otherwise));
  return std::vector<int64_t>(list.begin(), list.end());
}

absl::StatusOr<Type> Col2Im::infer(const TypeContext& context, const Attributes& attributes) {
  const DType dtype = context.type(kColumns).dtype();
  COCO_RETURN_IF_ERROR(context.dtype(kNumberTypes, {kColumns}).status());
  COCO_ASSIGN_OR_RETURN(const Shape columns, context.shape(kColumns, 3));
  COCO_ASSIGN_OR_RETURN(std::optional<Shape> shape, sizes_operand(context, kImageShape));
  COCO_ASSIGN_OR_RETURN(const std::optional<Shape> window, sizes_operand(context, kWindow));
  if (!shape || !window) return Type::unranked(dtype);
  const size_t rank = shape->size();
  if (rank == 0 || window->size() != rank)
    return context.mismatch(kWindow, "as many sizes as image_shape, and at least one");
  COCO_ASSIGN_OR_RETURN(const auto stride, per_axis("stride", attributes.stride, rank, 1));
  COCO_ASSIGN_OR_RETURN(const auto dilation, per_axis("dilation", attributes.dilation, rank, 1));
  COCO_ASSIGN_OR_RETURN(const auto padding, per_axis("padding", attributes.padding, 2 * rank, 0));
  const internal::Sliding sliding(stride, dilation, padding);
  const Dim taps = product(*window);
  if (taps == 0) return error("window is ", to_string(*window), ", expected sizes of at least 1");
  Shape positions(rank);
  for (size_t axis = 0; axis < rank; ++axis) {
    COCO_ASSIGN_OR_RETURN(positions[axis],
                          sliding.positions(axis, (*shape)[axis], (*window)[axis]));
  }
  const Dim channels = floor_div(columns[1], taps);
  COCO_RETURN_IF_ERROR(internal::check_shape(
      context, kColumns,
      {columns[0], channels.is_symbolic() ? Dim() : channels * taps, product(positions)}));
  shape->insert(shape->begin(), {columns[0], channels});
  return Type(dtype, *std::move(shape));
}

absl::StatusOr<Type> MaxUnpool::infer(const TypeContext& context, const Attributes& attributes) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kFloatTypes, {kX}));
  COCO_RETURN_IF_ERROR(context.dtype({DType::kI64}, {kIndices}).status());
  const size_t rank = attributes.window.size();
  COCO_RETURN_IF_ERROR(internal::check_at_least("window", attributes.window, 1));
  COCO_ASSIGN_OR_RETURN(const auto stride, per_axis("stride", attributes.stride, rank, 1));
  COCO_ASSIGN_OR_RETURN(const auto padding, per_axis("padding", attributes.padding, 2 * rank, 0));
  COCO_ASSIGN_OR_RETURN(Shape shape, context.shape(kX, rank + 2));
  COCO_RETURN_IF_ERROR(internal::check_shape(context, kIndices, shape));
  if (context.has(kShape)) {
    COCO_ASSIGN_OR_RETURN(const std::optional<Shape> given, sizes_operand(context, kShape));
    if (given && given->size() != shape.size())
      return context.mismatch(kShape, shape.size(), " sizes");
    return Type(dtype, given.value_or(Shape(shape.size())));
  }
  for (size_t axis = 0; axis < rank; ++axis) {
    shape[axis + 2] = (shape[axis + 2] - 1) * stride[axis] + attributes.window[axis] -
                      padding[axis] - padding[rank + axis];
  }
  return Type(dtype, std::move(shape));
}

absl::StatusOr<Type> CenterCropPad::infer(const TypeContext& context,
                                          const Attributes& attributes) {
  COCO_ASSIGN_OR_RETURN(const std::optional<Shape> sizes,
                        sizes_operand(context, kShape, internal::kIndexTypes));
  const Type& x = context.type(kX);
  if (!x.has_rank()) return Type::unranked(x.dtype());
  COCO_ASSIGN_OR_RETURN(Axes axes, resolve_axes("axes", attributes.axes, x.rank()));
  if (axes.empty()) {
    axes.resize(x.rank());
    std::iota(axes.begin(), axes.end(), 0);
  }
  if (sizes && sizes->size() != axes.size()) return context.mismatch(kShape, axes.size(), " sizes");
  Shape shape = x.shape();
  for (size_t i = 0; i < axes.size(); ++i) shape[axes[i]] = sizes ? (*sizes)[i] : Dim();
  return Type(x.dtype(), std::move(shape));
}

}  // namespace coco
