// Ops that many runtimes have as one, and ONNX spells with several. They need no kernels.
#ifndef COCO_IR_OPS_COMPOUND_H_
#define COCO_IR_OPS_COMPOUND_H_

#include <optional>
#include <vector>

#include "coco/ir/ops/elementwise.h"

namespace coco {

// A fully connected layer: input [..., K], weight [N, K], bias [N] -> [..., N]
struct Linear : internal::PureOp<Linear> {
  static constexpr char kName[] = "coco.Linear";
  static constexpr char kOperands[] = "input, weight, bias?";
  enum Operand { kInput, kWeight, kBias };
  static absl::StatusOr<Type> infer(const TypeContext& context);
  static std::vector<Value*> expand(Builder& builder, Operands operands);

  using Interfaces = Implements<Weights, Work>;
  std::optional<Weights> weights() const;
  std::optional<Work> work() const;
};

// 1 / sqrt(x)
struct Rsqrt : internal::UnaryOp<Rsqrt> {
  static constexpr char kName[] = "coco.Rsqrt";
  static std::vector<Value*> expand(Builder& builder, Operands operands);
};

// (a - b) * (a - b)
struct SquaredDifference : internal::BinaryOp<SquaredDifference, kFloatTypes> {
  static constexpr char kName[] = "coco.SquaredDifference";
  static constexpr Traits kTraits = kPure | kElementwise | kCommutative;
  static std::vector<Value*> expand(Builder& builder, Operands operands);
};

namespace internal {
using CompoundOps = OpList<Linear, Rsqrt, SquaredDifference>;
}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_COMPOUND_H_
