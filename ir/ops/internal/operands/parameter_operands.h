// What type rules ask of operands that hold parameters, and not data.
#ifndef COCO_IR_OPS_INTERNAL_OPERANDS_PARAMETER_OPERANDS_H_
#define COCO_IR_OPS_INTERNAL_OPERANDS_PARAMETER_OPERANDS_H_

#include <cstddef>
#include <optional>
#include <vector>

#include "coco/ir/graph/type_context.h"

namespace coco::internal {

inline constexpr DTypeSet kIndexTypes = {DType::kI32, DType::kI64};
// The most elements that an `integers` hook makes up.
inline constexpr int64_t kLongestList = 1024;

// TypeContext::integers, of an operand that must be a list of integers.
absl::StatusOr<std::optional<Shape>> list_operand(const TypeContext& context, size_t index,
                                                  DTypeSet allowed = {DType::kI64});
// The same for a list of sizes, none of which may be negative.
absl::StatusOr<std::optional<Shape>> sizes_operand(const TypeContext& context, size_t index,
                                                   DTypeSet allowed = {DType::kI64});

// Fails unless the operand is absent, or may be one element of an allowed type.
absl::Status check_one_element(const TypeContext& context, size_t index, DTypeSet allowed);
// The same for any element type, but it also refuses a rank above 1.
absl::Status check_scalar_or_list_of_one(const TypeContext& context, size_t index);

// The value of an operand that must be one i32 or i64, of rank 0 or 1. It may be unknown.
absl::StatusOr<Dim> integer_operand(const TypeContext& context, size_t index);
// The same for one that must be at least `least`.
absl::StatusOr<Dim> integer_operand(const TypeContext& context, size_t index, int64_t least);

// Fails unless the operand is absent, or may have that shape.
absl::Status check_shape(const TypeContext& context, size_t index, const Shape& expected);
// Fails unless the attribute `name` is one of `allowed`.
absl::Status check_dtype(absl::string_view name, DType dtype, DTypeSet allowed);

// The elements of a tensor of one of kComputableTypes, and none of any other.
std::vector<double> numbers_in(const Tensor& tensor);
// `number` rounded towards zero, as a size. Fails if it is negative, too large or a NaN.
absl::StatusOr<Dim> size_from(double number, absl::string_view what);

// For `integers` hooks: the elements of a tensor of `shape` that is filled with one, if they are
// few.
std::optional<Shape> repeated(const Dim& element, const std::optional<Shape>& shape);

// The slices at `picks` along an axis of a list or a matrix of that shape. One that is out of range
// is unknown.
Shape take_along(const Shape& elements, const Shape& shape, size_t axis, Sizes picks);

}  // namespace coco::internal

#endif  // COCO_IR_OPS_INTERNAL_OPERANDS_PARAMETER_OPERANDS_H_
