// Ops that work on each element alone. Those with several operands broadcast as in NumPy.
#ifndef COCO_IR_OPS_ELEMENTWISE_H_
#define COCO_IR_OPS_ELEMENTWISE_H_

#include "coco/ir/ops/pure_op.h"

namespace coco {
namespace internal {

// The operands' shared element type, and their shapes broadcast together.
absl::StatusOr<Type> infer_elementwise(const TypeContext& context, DTypeSet allowed);

// Fails if the operand is present and cannot broadcast to `shape` without changing that.
absl::Status check_stretches(const TypeContext& context, size_t index, absl::Span<const Dim> shape);

template <class T, const DTypeSet& Allowed>
struct ElementwiseOp : PureOp<T> {
  static constexpr const DTypeSet& kElementTypes = Allowed;
  static absl::StatusOr<Type> infer(const TypeContext& context) {
    return infer_elementwise(context, Allowed);
  }
};

template <class T, const DTypeSet& Allowed = kFloatTypes>
struct UnaryOp : ElementwiseOp<T, Allowed> {
  static constexpr char kOperands[] = "x";
};

template <class T, const DTypeSet& Allowed = kNumberTypes>
struct BinaryOp : ElementwiseOp<T, Allowed> {
  static constexpr char kOperands[] = "a, b";
};

inline constexpr DTypeSet kSignedNumberTypes = kFloatTypes | kSignedTypes;

}  // namespace internal

// Integers wrap around.
struct Add : internal::BinaryOp<Add> {
  static constexpr char kName[] = "coco.Add";
};
struct Sub : internal::BinaryOp<Sub> {
  static constexpr char kName[] = "coco.Sub";
};
struct Mul : internal::BinaryOp<Mul> {
  static constexpr char kName[] = "coco.Mul";
};
// Integers round towards zero.
struct Div : internal::BinaryOp<Div> {
  static constexpr char kName[] = "coco.Div";
};

}  // namespace coco

#endif  // COCO_IR_OPS_ELEMENTWISE_H_
