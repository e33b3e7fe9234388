#include "coco/ir/ops/conversion.h"

#include "coco/ir/graph/builder.h"

namespace coco {

absl::StatusOr<Type> Cast::infer(const TypeContext& context, const Attributes& attributes) {
  if (attributes.to == DType::kUnknown) return error("to is ?, expected an element type");
  return context.type(0).with_dtype(attributes.to);
}

std::optional<Shape> Cast::integers(const TypeContext& context, const Attributes& attributes) {
  std::optional<Shape> elements = context.integers(0);
  if (!elements || attributes.to != DType::kBool) return elements;
  for (Dim& element : *elements) element = element == 0 ? 0 : never_equal(element, 0) ? 1 : Dim();
  return elements;
}

absl::StatusOr<Type> CastLike::infer(const TypeContext& context) {
  return context.type(0).with_dtype(context.type(1).dtype());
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
}  // namespace coco
