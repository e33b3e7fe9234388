#include "coco/ir/ops/activation.h"

#include "coco/ir/graph/builder.h"
#include "coco/ir/ops/conversion.h"
#include "coco/ir/ops/math.h"

namespace coco {

using internal::scalar_like;

absl::StatusOr<Type> PReLU::infer(const TypeContext& context) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kElementTypes));
  const Type& x = context.type(0);
  if (x.has_rank()) COCO_RETURN_IF_ERROR(internal::check_stretches(context, 1, x.shape()));
  return x.with_dtype(dtype);
}

std::vector<Value*> Swish::expand(Builder& builder, Operands operands,
                                  const Attributes& attributes) {
  Value* x = operands[0];
  Value* scaled = attributes.alpha == 1
                      ? x
                      : builder.apply<Mul>({x, scalar_like(builder, attributes.alpha, x)});
  return {builder.apply<Mul>({x, builder.apply<Sigmoid>({scaled})})};
}

std::vector<Value*> Mish::expand(Builder& builder, Operands operands) {
  Value* gate = builder.apply<Tanh>({builder.apply<Softplus>(operands)});
  return {builder.apply<Mul>({operands[0], gate})};
}

std::vector<Value*> HardSwish::expand(Builder& builder, Operands operands) {
  HardSigmoid::Attributes gate;
  gate.alpha = kSlope;
  return {builder.apply<Mul>({operands[0], builder.apply<HardSigmoid>(operands, gate)})};
}

std::vector<Value*> Gelu::expand(Builder& builder, Operands operands,
                                 const Attributes& attributes) {
  Value* x = operands[0];
  const auto times = [&](Value* value, double factor) {
    return builder.apply<Mul>({value, scalar_like(builder, factor, x)});
  };
  Value* gate = nullptr;
  if (attributes.approximate == Approximation::kNone) {
    gate = builder.apply<Erf>({times(x, internal::kSqrtOfHalf)});
  } else {
    Value* cube = builder.apply<Mul>({builder.apply<Mul>({x, x}), x});
    Value* inner = builder.apply<Add>({x, times(cube, internal::kGeluCubicFactor)});
    gate = builder.apply<Tanh>({times(inner, internal::kSqrtOfTwoOverPi)});
  }
  gate = builder.apply<Add>({gate, scalar_like(builder, 1, x)});
  return {builder.apply<Mul>({times(x, 0.5), gate})};
}

}  // namespace coco
