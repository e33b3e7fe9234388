#include "coco/ir/ops/reshape.h"

#include <algorithm>
#include <utility>

namespace coco {
namespace {

// The size that makes `others` hold the elements of `input`. Equal dimensions cancel first, since
// division cannot see through a product of sums.
Dim remaining_size(Shape input, absl::Span<const Dim> others) {
  Dim divisor = 1;
  for (const Dim& dim : others) {
    auto* const twin = dim.is_symbolic() ? std::find(input.begin(), input.end(), dim) : input.end();
    if (twin == input.end()) {
      divisor = divisor * dim;
    } else {
      input.erase(twin);
    }
  }
  return floor_div(product(input), divisor);
}

}  // namespace

absl::StatusOr<Type> Reshape::infer(const TypeContext& context, const Attributes& attributes) {
  COCO_RETURN_IF_ERROR(context.dtype({DType::kI64}, {kShape}).status());
  COCO_RETURN_IF_ERROR(context.shape(kShape, 1).status());
  const Type& x = context.type(kX);
  const std::optional<Shape> wanted = context.integers(kShape);
  if (!wanted) return Type::unranked(x.dtype());
  const auto refuse = [&](const auto&... expected) {
    return error("shape is ", to_string(*wanted), ", expected ", expected...);
  };

  Shape shape;
  std::optional<size_t> free_axis;
  // The two shapes without the sizes that are copied, which cancel even if they are unknown.
  Shape rest_of_x = x.has_rank() ? x.shape() : Shape{Dim()};
  Shape rest;
  for (size_t axis = 0; axis < wanted->size(); ++axis) {
    const Dim& dim = (*wanted)[axis];
    if (dim == -1 && !free_axis) {
      free_axis = axis;
    } else if (dim.is_static() && dim.value() < 0) {
      return refuse("at most one -1 and nothing below it");
    } else if (dim == 0 && !attributes.allow_zero) {
      if (x.has_rank() && axis >= x.rank()) return refuse("a 0 only on an axis of ", x.to_string());
      shape.push_back(x.has_rank() ? x.shape()[axis] : Dim());
      if (x.has_rank()) rest_of_x[axis] = 1;
    } else {
      shape.push_back(always_at_most(0, dim) ? dim : Dim());
      rest.push_back(shape.back());
    }
  }
  if (free_axis) {
    if (product(shape) == 0) return refuse("no 0 beside a -1");
    shape.insert(shape.begin() + *free_axis, remaining_size(std::move(rest_of_x), rest));
  }
  if (x.has_rank() && never_equal(product(x.shape()), product(shape))) {
    return refuse("room for exactly the ", product(x.shape()).to_string(), " elements of ",
                  x.to_string());
  }
  return Type(x.dtype(), std::move(shape));
}

absl::StatusOr<Type> Flatten::infer(const TypeContext& context, const Attributes& attributes) {
  const Type& x = context.type(0);
  if (!x.has_rank()) return Type(x.dtype(), Shape(2));
  const auto rank = static_cast<int64_t>(x.rank());
  if (attributes.axis < -rank || attributes.axis > rank) {
    return error("axis is ", attributes.axis, ", expected ", -rank, " to ", rank);
  }
  const size_t axis = attributes.axis < 0 ? attributes.axis + rank : attributes.axis;
  const absl::Span<const Dim> dims = x.shape();
  return Type(x.dtype(), {product(dims.first(axis)), product(dims.subspan(axis))});
}

}  // namespace coco
