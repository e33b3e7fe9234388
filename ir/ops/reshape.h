// Ops that change a shape and leave the elements as they lie.
#ifndef COCO_IR_OPS_RESHAPE_H_
#define COCO_IR_OPS_RESHAPE_H_

#include "coco/ir/ops/pure_op.h"

namespace coco {

// In `shape`, one -1 stands for whatever is left, and a 0 for the input's size on that axis.
struct Reshape : internal::PureOp<Reshape> {
  static constexpr char kName[] = "coco.Reshape";
  static constexpr char kOperands[] = "x, shape";
  enum Operand { kX, kShape };
  struct Attributes {
    bool allow_zero = false;  // A 0 means 0.
    COCO_ATTRIBUTES(allow_zero);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
};

// A matrix, whose rows are the axes before `axis`.
struct Flatten : internal::PureOp<Flatten> {
  static constexpr char kName[] = "coco.Flatten";
  static constexpr char kOperands[] = "x";
  struct Attributes {
    int64_t axis = 1;
    COCO_ATTRIBUTES(axis);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
};

}  // namespace coco

#endif  // COCO_IR_OPS_RESHAPE_H_
