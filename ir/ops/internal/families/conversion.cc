#include "coco/ir/ops/conversion.h"

#include <cmath>

#include "coco/ir/graph/builder.h"
#include "coco/ir/graph/interfaces.h"
#include "coco/ir/ops/internal/operands/parameter_operands.h"

namespace coco {
namespace {

std::optional<Shape> cast_integers(const TypeContext& context, DType to) {
  std::optional<Shape> elements = context.matrix_integers(0);
  if (!elements) return elements;
  // Exporters write the 0 and the 1 of an integer Range as floats.
  if (const Tensor* x = context.constant(0); x && kFloatTypes.contains(x->dtype())) {
    elements->clear();
    for (const double number : internal::numbers_in(*x)) {
      const bool is_whole = std::abs(number) < 0x1p63 && number == std::trunc(number);
      elements->push_back(is_whole ? Dim(static_cast<int64_t>(number)) : Dim());
    }
  }
  if (to != DType::kBool) return elements;
  for (Dim& element : *elements) element = element == 0 ? 0 : never_equal(element, 0) ? 1 : Dim();
  return elements;
}

}  // namespace

absl::StatusOr<Type> Cast::infer(const TypeContext& context, const Attributes& attributes) {
  if (attributes.to == DType::kUnknown) return error("to is ?, expected an element type");
  return context.type(0).with_dtype(attributes.to);
}

std::optional<Shape> Cast::integers(const TypeContext& context, const Attributes& attributes) {
  return cast_integers(context, attributes.to);
}

absl::StatusOr<Type> CastLike::infer(const TypeContext& context) {
  return context.type(0).with_dtype(context.type(1).dtype());
}

std::optional<Shape> CastLike::integers(const TypeContext& context) {
  return cast_integers(context, context.type(1).dtype());
}

namespace internal {

Value* cast_to(Builder& builder, Value* x, DType dtype) {
  Cast::Attributes attributes;
  attributes.to = dtype;
  return x->type().dtype() == dtype ? x : builder.apply<Cast>({x}, attributes);
}

Value* cast_like(Builder& builder, Value* x, Value* like) {
  const DType dtype = like->type().dtype();
  return dtype == DType::kUnknown ? builder.apply<CastLike>({x, like}) : cast_to(builder, x, dtype);
}

Value* scalar_like(Builder& builder, double value, Value* like) {
  Tensor scalar = Tensor::scalar(value);
  dispatch<kFloatTypes>(like->type().dtype(), [&](auto zero) {
    scalar = Tensor::scalar(static_cast<decltype(zero)>(value));
  });
  return cast_like(builder, builder.constant(scalar), like);
}

}  // namespace internal
std::optional<AxisMap> CastLike::axis_map() const { return AxisMap::aligned(this, 1); }

}  // namespace coco
