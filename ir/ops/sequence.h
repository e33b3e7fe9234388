// Ops on sequences of tensors. A negative position counts from the end.
#ifndef COCO_IR_OPS_SEQUENCE_H_
#define COCO_IR_OPS_SEQUENCE_H_

#include "coco/ir/ops/internal/pure_op.h"

namespace coco {

struct SequenceEmpty : internal::PureOp<SequenceEmpty> {
  static constexpr char kName[] = "coco.SequenceEmpty";
  struct Attributes {
    DType dtype = DType::kF32;
    COCO_ATTRIBUTES(dtype);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
};

struct SequenceConstruct : internal::PureOp<SequenceConstruct> {
  static constexpr char kName[] = "coco.SequenceConstruct";
  static constexpr char kOperands[] = "inputs...";
  static absl::StatusOr<Type> infer(const TypeContext& context);
};

// Cuts `x` into pieces of the sizes in `split`, or all of that size but the last if it is a scalar.
// With no `split` they have size 1, and lose the axis unless `keepdims`.
struct SplitToSequence : internal::PureOp<SplitToSequence> {
  static constexpr char kName[] = "coco.SplitToSequence";
  static constexpr char kOperands[] = "x, split?";
  enum Operand { kX, kSplit };
  struct Attributes {
    int64_t axis = 0;
    bool keepdims = true;
    COCO_ATTRIBUTES(axis, keepdims);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
};

// Concat of the elements, or with `new_axis` a stack of them.
struct ConcatFromSequence : internal::PureOp<ConcatFromSequence> {
  static constexpr char kName[] = "coco.ConcatFromSequence";
  static constexpr char kOperands[] = "sequence";
  static constexpr Traits kTraits = kPure | kAnyOperandType;
  struct Attributes {
    int64_t axis = 0;
    bool new_axis = false;
    COCO_ATTRIBUTES(axis, new_axis);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
};

struct SequenceLength : internal::PureOp<SequenceLength> {
  static constexpr char kName[] = "coco.SequenceLength";
  static constexpr char kOperands[] = "sequence";
  static constexpr Traits kTraits = kPure | kAnyOperandType;
  static absl::StatusOr<Type> infer(const TypeContext& context);
};

struct SequenceAt : internal::PureOp<SequenceAt> {
  static constexpr char kName[] = "coco.SequenceAt";
  static constexpr char kOperands[] = "sequence, position";
  static constexpr Traits kTraits = kPure | kAnyOperandType;
  static absl::StatusOr<Type> infer(const TypeContext& context);
};

// By default, at the end.
struct SequenceInsert : internal::PureOp<SequenceInsert> {
  static constexpr char kName[] = "coco.SequenceInsert";
  static constexpr char kOperands[] = "sequence, x, position?";
  static constexpr Traits kTraits = kPure | kAnyOperandType;
  static absl::StatusOr<Type> infer(const TypeContext& context);
};

// By default, the last.
struct SequenceErase : internal::PureOp<SequenceErase> {
  static constexpr char kName[] = "coco.SequenceErase";
  static constexpr char kOperands[] = "sequence, position?";
  static constexpr Traits kTraits = kPure | kAnyOperandType;
  static absl::StatusOr<Type> infer(const TypeContext& context);
};

namespace internal {
using SequenceOps = OpList<SequenceEmpty, SequenceConstruct, SplitToSequence, ConcatFromSequence,
                           SequenceLength, SequenceAt, SequenceInsert, SequenceErase>;
}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_SEQUENCE_H_
