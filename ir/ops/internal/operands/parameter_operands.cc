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

std::vector<double> numbers_in(const Tensor& tensor) {
  std::vector<double> numbers;
  dispatch<kComputableTypes>(tensor.dtype(), [&](auto zero) {
    for (const auto value : tensor.values<decltype(zero)>()) {
      numbers.push_back(static_cast<double>(value));
    }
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

}  // namespace coco::internal
