#include "coco/ir/ops/internal/operands/parameter_operands.h"

namespace coco::internal {

absl::StatusOr<std::optional<Shape>> list_operand(const TypeContext& context, size_t index,
                                                  DTypeSet allowed) {
  COCO_RETURN_IF_ERROR(context.dtype(allowed, {index}).status());
  COCO_ASSIGN_OR_RETURN(const Shape shape, context.shape(index, 1));
  // A Dim for each element of a large tensor would take several times its memory.
  constexpr int64_t kMostListed = 1 << 16;
  if (shape[0].is_static() && shape[0].value() > kMostListed) {
    return context.mismatch(index, "a list of at most ", kMostListed);
  }
  return context.integers(index);
}

absl::StatusOr<std::optional<Shape>> sizes_operand(const TypeContext& context, size_t index,
                                                   DTypeSet allowed) {
  COCO_ASSIGN_OR_RETURN(std::optional<Shape> sizes, list_operand(context, index, allowed));
  if (!sizes) return sizes;
  for (const Dim& size : *sizes) {
    if (always_at_most(size, -1)) {
      return error(context.name(index), " is ", to_string(*sizes), ", expected nothing below 0");
    }
  }
  return sizes;
}

absl::Status check_one_element(const TypeContext& context, size_t index, DTypeSet allowed) {
  if (!context.has(index)) return absl::OkStatus();
  const Type& type = context.type(index);
  if (type.has_rank() && never_equal(product(type.shape()), 1)) {
    return context.mismatch(index, "one element");
  }
  return context.dtype(allowed, {index}).status();
}

absl::Status check_scalar_or_list_of_one(const TypeContext& context, size_t index) {
  if (!context.has(index) || !context.type(index).has_rank()) return absl::OkStatus();
  const Type& type = context.type(index);
  if (type.rank() <= 1 && !never_equal(product(type.shape()), 1)) return absl::OkStatus();
  return context.mismatch(index, "a scalar or a list of one");
}

absl::StatusOr<Dim> integer_operand(const TypeContext& context, size_t index) {
  COCO_RETURN_IF_ERROR(check_one_element(context, index, kIndexTypes));
  const Type& type = context.type(index);
  if (type.has_rank() && type.rank() > 1) return context.mismatch(index, "rank 0 or 1");
  return context.integers(index).value_or(Shape(1))[0];
}

absl::StatusOr<Dim> integer_operand(const TypeContext& context, size_t index, int64_t least) {
  COCO_ASSIGN_OR_RETURN(Dim value, integer_operand(context, index));
  if (!always_at_most(value, least - 1)) return value;
  return error(context.name(index), " is ", value.to_string(), ", expected at least ", least);
}

absl::Status check_shape(const TypeContext& context, size_t index, const Shape& expected) {
  if (!context.has(index)) return absl::OkStatus();
  COCO_ASSIGN_OR_RETURN(const Shape shape, context.shape(index, expected.size()));
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (expected[axis].is_overflow() || never_equal(shape[axis], expected[axis]))
      return context.mismatch(index, "the shape ", to_string(expected));
  }
  return absl::OkStatus();
}

absl::Status check_dtype(absl::string_view name, DType dtype, DTypeSet allowed) {
  if (allowed.contains(dtype)) return absl::OkStatus();
  return error(name, " is ", to_string(dtype), ", expected ", allowed.to_string());
}

std::vector<double> numbers_in(const Tensor& tensor) {
  std::vector<double> numbers;
  dispatch<kComputableTypes>(tensor.dtype(), [&](auto zero) {
    const auto values = tensor.values<decltype(zero)>();
    numbers.assign(values.begin(), values.end());
  });
  return numbers;
}

absl::StatusOr<Dim> size_from(double number, absl::string_view what) {
  if (number >= 0 && number < 0x1p63) return Dim(static_cast<int64_t>(number));
  return error(what, " is ", number, ", expected at least 0 and less than 2^63");
}

std::optional<Shape> repeated(const Dim& element, const std::optional<Shape>& shape) {
  const Dim count = shape ? product(*shape) : Dim();
  if (!count.is_static() || count.value() < 0 || count.value() > kLongestList) return std::nullopt;
  return Shape(count.value(), element);
}

Shape take_along(const Shape& elements, const Shape& shape, size_t axis, Sizes picks) {
  const int64_t size = shape[axis].value();
  const int64_t rows = axis == 1 ? shape[0].value() : 1;
  const int64_t width = axis + 1 < shape.size() ? shape[1].value() : 1;
  Shape taken;
  for (int64_t row = 0; row < rows; ++row) {
    for (const int64_t pick : picks) {
      for (int64_t i = 0; i < width; ++i)
        taken.push_back(pick >= 0 && pick < size ? elements[(row * size + pick) * width + i]
                                                 : Dim());
    }
  }
  return taken;
}

}  // namespace coco::internal
