#include "coco/ir/ops/activation.h"

#include "coco/ir/graph/builder.h"
#include "coco/ir/ops/conversion.h"
#include "coco/ir/ops/math.h"

namespace coco {

using internal::scalar_like;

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
