// Ops that run nested blocks. They are as pure as what the blocks hold: see is_free_of_effects().
#ifndef COCO_IR_OPS_CONTROL_FLOW_H_
#define COCO_IR_OPS_CONTROL_FLOW_H_

#include <vector>

#include "coco/ir/ops/internal/pure_op.h"

namespace coco {

// Runs one of two blocks, which have no arguments, and gives its outputs. Their shapes may differ.
struct If : internal::PureOp<If> {
  static constexpr char kName[] = "coco.If";
  static constexpr char kOperands[] = "condition";
  static constexpr int kResults = kVariadic;
  static constexpr int kBlocks = 2;
  enum Branch { kThen, kElse };
  static absl::StatusOr<std::vector<Type>> infer(const TypeContext& context);
};

// Runs its block at most `trip_count` times, and while the condition holds. With `condition`
// absent, the block's own is ignored.
//
//   the block:   (iteration: i64[], condition: bool[], carried...)
//                    -> condition, carried..., scanned...
//   the results: the last carried values, then each scanned output stacked along a new first axis
//
// A carried value may change its shape. Its argument's type must hold in every iteration, so the
// first value and the block's output must both be known to have it.
struct Loop : OpOf<Loop> {
  static constexpr char kName[] = "coco.Loop";
  static constexpr char kOperands[] = "trip_count?, condition?, carried...";
  static constexpr int kResults = kVariadic;
  static constexpr int kBlocks = 1;
  static constexpr Traits kTraits = kPure | kAnyOperandType;
  // The same positions serve for the block's arguments.
  enum Operand { kTripCount, kCondition, kFirstCarried };
  static absl::StatusOr<std::vector<Type>> infer(const TypeContext& context);
};

}  // namespace coco

#endif  // COCO_IR_OPS_CONTROL_FLOW_H_
