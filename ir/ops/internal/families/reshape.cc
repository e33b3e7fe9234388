#include "coco/ir/ops/reshape.h"

#include <algorithm>
#include <utility>

#include "coco/ir/graph/interfaces.h"
#include "coco/ir/ops/internal/operands/axes.h"
#include "coco/ir/ops/internal/operands/parameter_operands.h"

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

Dim with_zero(const Dim& dim, absl::string_view symbol) {
  return dim.substitute([&](auto name) { return name == symbol ? 0 : Dim::symbol(name); });
}

// Whether reshaping `x`, with `symbol` at 0, is sure to fail because only `x` is empty.
bool fails_when_zero(const Shape& x, const Shape& wanted, absl::string_view symbol) {
  const auto is_filled = [&](const Dim& dim) { return always_at_most(1, with_zero(dim, symbol)); };
  for (size_t axis = 0; axis < wanted.size(); ++axis) {
    const bool copies_no_zero = axis >= x.size() || is_filled(x[axis]);
    if (!is_filled(wanted[axis]) && !(always_at_most(0, wanted[axis]) && copies_no_zero)) {
      return false;
    }
  }
  return with_zero(product(x), symbol) == 0;
}

// Whether the result has wanted[axis] on that axis in every run that succeeds. A symbolic size may
// turn out to be -1 or 0, which mean something else.
bool is_literal(const Type& x, const Shape& wanted, size_t axis, bool allow_zero) {
  const Dim& dim = wanted[axis];
  if (always_at_most(allow_zero ? 0 : 1, dim)) return true;
  if (!dim.is_known() || !x.has_rank()) return false;
  const Shape& sizes = x.shape();
  if (axis < sizes.size() && sizes[axis] == dim) return true;
  if (!always_at_most(0, dim) && std::count(sizes.begin(), sizes.end(), dim) == 0) return false;
  if (allow_zero || axis >= sizes.size()) return true;

  bool zero_is_harmless = true;
  const Dim with_positive_symbols = dim.substitute([&](absl::string_view symbol) {
    zero_is_harmless &= always_at_most(1, with_zero(dim, symbol)) ||
                        with_zero(sizes[axis], symbol) == 0 ||
                        fails_when_zero(sizes, wanted, symbol);
    return Dim::symbol(symbol) + 1;
  });
  return zero_is_harmless && always_at_most(1, with_positive_symbols);
}

// The type of `x` with `sign` times as many more axes as the operand `axes` lists.
Type with_unknown_axes(const Type& x, const std::optional<Shape>& axes, int64_t sign) {
  if (!x.has_rank() || !axes || (sign < 0 && axes->size() > x.rank())) {
    return Type::unranked(x.dtype());
  }
  return Type(x.dtype(), Shape(x.rank() + sign * axes->size()));
}

}  // namespace

absl::StatusOr<Type> Reshape::infer(const TypeContext& context, const Attributes& attributes) {
  const Type& x = context.type(kX);
  COCO_ASSIGN_OR_RETURN(const auto wanted, internal::list_operand(context, kShape));
  if (!wanted) return Type::unranked(x.dtype());
  if (wanted->size() > kMaxRank) return context.mismatch(kShape, "at most ", kMaxRank, " sizes");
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
      shape.push_back(is_literal(x, *wanted, axis, attributes.allow_zero) ? dim : Dim());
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

absl::StatusOr<Type> Squeeze::infer(const TypeContext& context) {
  const Type& x = context.type(kX);
  if (!x.has_rank()) return Type::unranked(x.dtype());
  COCO_ASSIGN_OR_RETURN(const auto axes, internal::axes_operand(context, kAxes, x.rank()));
  if (!axes) return with_unknown_axes(x, context.integers(kAxes), -1);
  Shape shape;
  for (size_t axis = 0; axis < x.rank(); ++axis) {
    const Dim& dim = x.shape()[axis];
    if (std::count(axes->begin(), axes->end(), axis) == 0) {
      shape.push_back(dim);
    } else if (never_equal(dim, 1)) {
      if (context.has(kAxes)) return context.mismatch(kX, "1 on axis ", axis);
      shape.push_back(dim);
    } else if (dim != 1 && !context.has(kAxes)) {
      return Type::unranked(x.dtype());
    }
  }
  return Type(x.dtype(), std::move(shape));
}

absl::StatusOr<Type> Unsqueeze::infer(const TypeContext& context) {
  const Type& x = context.type(kX);
  Type result = with_unknown_axes(x, context.integers(kAxes), 1);
  COCO_RETURN_IF_ERROR(result.validate());
  const size_t rank = result.has_rank() ? result.rank() : kMaxRank;
  COCO_ASSIGN_OR_RETURN(auto axes, internal::axes_operand(context, kAxes, rank));
  if (!axes || !result.has_rank()) return result;
  std::sort(axes->begin(), axes->end());
  Shape shape = x.shape();
  for (const size_t axis : *axes) shape.insert(shape.begin() + axis, 1);
  return Type(x.dtype(), std::move(shape));
}

absl::StatusOr<Type> Identity::infer(const TypeContext& context) { return context.type(0); }

absl::StatusOr<std::vector<Type>> Dropout::infer(const TypeContext& context) {
  COCO_RETURN_IF_ERROR(internal::check_one_element(context, kRatio, kFloatTypes));
  COCO_RETURN_IF_ERROR(internal::check_one_element(context, kTrainingMode, {DType::kBool}));
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kFloatTypes, {kX}));
  const Type& x = context.type(kX);
  return std::vector<Type>{x.with_dtype(dtype), x.with_dtype(DType::kBool)};
}

std::optional<Shape> Reshape::integers(const TypeContext& context) {
  return context.matrix_integers(0);
}
std::optional<Shape> Squeeze::integers(const TypeContext& context) {
  return context.matrix_integers(0);
}
std::optional<Shape> Unsqueeze::integers(const TypeContext& context) {
  return context.matrix_integers(0);
}
std::optional<Shape> Identity::integers(const TypeContext& context) {
  return context.matrix_integers(0);
}

std::optional<AxisMap> Squeeze::axis_map() const {
  if (!operand(kAxes)) return std::nullopt;
  const auto axes = internal::listed_axes(this, kAxes);
  if (!axes || axes->empty()) return std::nullopt;
  return internal::named(internal::map_without(this, *axes), {"", kAxes});
}

std::optional<AxisMap> Unsqueeze::axis_map() const {
  const auto listed = internal::listed_axes(this, kAxes);
  const Type& type = result()->type();
  if (!listed || !type.has_rank()) return std::nullopt;
  const absl::StatusOr<Axes> added = resolve_axes("axes", *listed, type.rank());
  if (!added.ok()) return std::nullopt;
  std::vector<AxisMap::Axis> axes;
  for (size_t axis = 0; axis < type.rank(); ++axis) {
    if (std::count(added->begin(), added->end(), axis) == 0)
      axes.push_back(AxisMap::Axis::parallel(axis));
  }
  return AxisMap{{axes}};
}

std::optional<AxisMap> Dropout::axis_map() const { return AxisMap::aligned(this, 1); }

}  // namespace coco
