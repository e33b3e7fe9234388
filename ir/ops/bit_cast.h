#ifndef COCO_IR_OPS_BIT_CAST_H_
#define COCO_IR_OPS_BIT_CAST_H_

#include "coco/ir/ops/internal/pure_op.h"

namespace coco {

// The same bits as another element type of the same width. A bool's byte is 0 or 1, so any other
// byte becomes true.
struct BitCast : internal::PureOp<BitCast> {
  static constexpr char kName[] = "coco.BitCast";
  static constexpr char kOperands[] = "x";
  static constexpr Traits kTraits = kPure | kElementwise;
  struct Attributes {
    DType to = DType::kUnknown;
    COCO_ATTRIBUTES(to);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
};

namespace internal {
using BitCastOps = OpList<BitCast>;
}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_BIT_CAST_H_
