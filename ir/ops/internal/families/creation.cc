#include "coco/ir/ops/creation.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "coco/ir/ops/internal/operands/parameter_operands.h"

namespace coco {
namespace {

// Of an operand that has one element.
Dim integer(const TypeContext& context, size_t index) {
  const std::optional<Shape> elements = context.integers(index);
  return elements ? elements->front() : Dim();
}

std::optional<double> number(const TypeContext& context, size_t index) {
  const Tensor* tensor = context.constant(index);
  if (!tensor || tensor->num_elements() != 1 || !kNumberTypes.contains(tensor->dtype()))
    return std::nullopt;
  return internal::numbers_in(*tensor).front();
}

Dim range_size(const Dim& start, const Dim& limit, const Dim& delta) {
  return max_of(ceil_div(limit - start, delta), 0);
}

}  // namespace

absl::StatusOr<Type> ShapeOf::infer(const TypeContext& context, const Attributes& attributes) {
  const std::optional<Shape> sizes = integers(context, attributes);
  return Type(DType::kI64, {sizes ? Dim(static_cast<int64_t>(sizes->size())) : Dim()});
}

std::optional<Shape> ShapeOf::integers(const TypeContext& context, const Attributes& attributes) {
  if (!context.type(0).has_rank()) return std::nullopt;
  const Shape& shape = context.type(0).shape();
  const auto rank = static_cast<int64_t>(shape.size());
  const auto position = [&](int64_t axis) {
    return shape.begin() + std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  const Dim* first = position(attributes.start);
  return Shape(first, std::max(first, position(attributes.end.value_or(rank))));
}

absl::StatusOr<Type> Size::infer(const TypeContext& /*context*/) { return Type(DType::kI64, {}); }

std::optional<Shape> Size::integers(const TypeContext& context) {
  return Shape{context.type(0).has_rank() ? product(context.type(0).shape()) : Dim()};
}

absl::StatusOr<Type> ConstantOfShape::infer(const TypeContext& context,
                                            const Attributes& attributes) {
  const Tensor& value = attributes.value;
  if (value && value.num_elements() != 1) {
    return error("value is ", value.type().to_string(), ", expected one element");
  }
  const DType dtype = value ? value.dtype() : DType::kF32;
  COCO_ASSIGN_OR_RETURN(auto shape, internal::sizes_operand(context, 0));
  return shape ? Type(dtype, *std::move(shape)) : Type::unranked(dtype);
}

std::optional<Shape> ConstantOfShape::integers(const TypeContext& context,
                                               const Attributes& attributes) {
  static constexpr DTypeSet kListed = internal::kIndexTypes | DTypeSet{DType::kBool};
  if (!attributes.value) return std::nullopt;
  Dim element;
  dispatch<kListed>(attributes.value.dtype(),
                    [&](auto zero) { element = attributes.value.values<decltype(zero)>()[0]; });
  return internal::repeated(element, context.integers(0));
}

absl::StatusOr<Type> Range::infer(const TypeContext& context) {
  constexpr DTypeSet kAllowed = {DType::kF32, DType::kF64, DType::kI16, DType::kI32, DType::kI64};
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kAllowed));
  for (const size_t index : {kStart, kLimit, kDelta}) {
    COCO_RETURN_IF_ERROR(internal::check_one_element(context, index, kAllowed));
  }
  const std::optional<double> start = number(context, kStart);
  const std::optional<double> limit = number(context, kLimit);
  const std::optional<double> delta = number(context, kDelta);
  if (delta == 0.0) return error("delta is 0, expected any other step");
  Dim size =
      range_size(integer(context, kStart), integer(context, kLimit), integer(context, kDelta));
  if (!size.is_static() && !size.is_overflow() && start && limit && delta) {
    if (internal::kIndexTypes.contains(dtype)) return context.mismatch(kStart, "three scalars");
    const double span = dtype == DType::kF32
                            ? static_cast<float>(*limit) - static_cast<float>(*start)
                            : *limit - *start;
    const double count = std::max(std::ceil(span / *delta), 0.0);
    COCO_ASSIGN_OR_RETURN(size, internal::size_from(count, "the number of steps"));
  }
  return Type(dtype, {size});
}

std::optional<Shape> Range::integers(const TypeContext& context) {
  const Dim start = integer(context, kStart);
  const Dim delta = integer(context, kDelta);
  std::optional<Shape> elements =
      internal::repeated(start, Shape{range_size(start, integer(context, kLimit), delta)});
  for (size_t i = 1; elements && i < elements->size(); ++i) {
    (*elements)[i] = (*elements)[i - 1] + delta;
  }
  return elements;
}

absl::StatusOr<Type> OneHot::infer(const TypeContext& context, const Attributes& attributes) {
  COCO_RETURN_IF_ERROR(context.dtype(kNumberTypes, {kIndices}).status());
  COCO_RETURN_IF_ERROR(internal::check_one_element(context, kDepth, kNumberTypes));
  COCO_ASSIGN_OR_RETURN(const Shape values, context.shape(kValues, 1));
  if (never_equal(values[0], 2)) return context.mismatch(kValues, "two elements, off and on");
  const DType dtype = context.type(kValues).dtype();
  if (!context.type(kIndices).has_rank()) return Type::unranked(dtype);

  Dim depth = integer(context, kDepth);
  if (const std::optional<double> given = number(context, kDepth); given && !depth.is_known()) {
    COCO_ASSIGN_OR_RETURN(depth, internal::size_from(*given, "depth"));
  }
  Shape shape = context.type(kIndices).shape();
  COCO_ASSIGN_OR_RETURN(const size_t axis, resolve_axis(attributes.axis, shape.size() + 1));
  shape.insert(shape.begin() + axis, depth);
  return Type(dtype, std::move(shape));
}

absl::StatusOr<Type> EyeLike::infer(const TypeContext& context, const Attributes& attributes) {
  COCO_ASSIGN_OR_RETURN(Shape shape, context.shape(0, 2));
  const bool keeps_dtype = attributes.dtype == DType::kUnknown;
  return Type(keeps_dtype ? context.type(0).dtype() : attributes.dtype, std::move(shape));
}

}  // namespace coco
