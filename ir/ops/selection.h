// Ops that pick or reorder the slices along an axis, by what the data says.
#ifndef COCO_IR_OPS_SELECTION_H_
#define COCO_IR_OPS_SELECTION_H_

#include <optional>
#include <vector>

#include "coco/ir/ops/internal/pure_op.h"

namespace coco {

// The slices where a list of bools is true. It may be shorter than the axis.
struct Compress : internal::PureOp<Compress> {
  static constexpr char kName[] = "coco.Compress";
  static constexpr char kOperands[] = "x, condition";
  enum Operand { kX, kCondition };
  static constexpr Traits kTraits = kPure | kKeepsValues;
  struct Attributes {
    std::optional<int64_t> axis;  // Without it, x is flattened.
    COCO_ATTRIBUTES(axis);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
};

// The distinct slices, where each first comes, which of them each slice of x is, and how often each
// comes. A NaN equals any other, and is the largest.
struct Unique : internal::PureOp<Unique> {
  static constexpr char kName[] = "coco.Unique";
  static constexpr char kOperands[] = "x";
  static constexpr Traits kTraits = kPure | kKeepsValues;
  static constexpr int kResults = 4;
  struct Attributes {
    std::optional<int64_t> axis;  // Without it, x is flattened.
    bool sorted = true;           // Otherwise they are in the order that they first come in.
    COCO_ATTRIBUTES(axis, sorted);
  };
  static absl::StatusOr<std::vector<Type>> infer(const TypeContext& context,
                                                 const Attributes& attributes);
};

// Reverses the first lengths[i] steps of each sequence i. The two axes are 0 and 1, in some order.
struct ReverseSequence : internal::PureOp<ReverseSequence> {
  static constexpr char kName[] = "coco.ReverseSequence";
  static constexpr char kOperands[] = "x, lengths";
  enum Operand { kX, kLengths };
  static constexpr Traits kTraits = kPure | kKeepsValues;
  struct Attributes {
    int64_t time_axis = 0;
    int64_t batch_axis = 1;
    COCO_ATTRIBUTES(time_axis, batch_axis);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
};

namespace internal {
using SelectionOps = OpList<Compress, Unique, ReverseSequence>;
}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_SELECTION_H_
