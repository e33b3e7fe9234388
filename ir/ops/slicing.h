// Ops that cut a tensor along its axes.
#ifndef COCO_IR_OPS_SLICING_H_
#define COCO_IR_OPS_SLICING_H_

#include <algorithm>
#include <optional>
#include <vector>

#include "coco/ir/ops/internal/pure_op.h"

namespace coco {

// Takes starts[i]:ends[i]:steps[i] of axes[i], by default the first axes with steps of 1. A
// negative bound counts from the end, and one out of range is clamped.
struct Slice : internal::PureOp<Slice> {
  static constexpr char kName[] = "coco.Slice";
  static constexpr char kOperands[] = "x, starts, ends, axes?, steps?";
  static constexpr Traits kTraits = kPure | kKeepsValues;
  enum Operand { kX, kStarts, kEnds, kAxes, kSteps };
  static absl::StatusOr<Type> infer(const TypeContext& context);
  static std::optional<Shape> integers(const TypeContext& context);

  using Interfaces = Implements<AxisMap>;
  std::optional<AxisMap> axis_map() const;
};

// Cuts `x` into pieces of the sizes in `split`, or else into equal pieces, of which the last may be
// smaller. `num_outputs` may be left out if the length of `split` is static.
struct Split : internal::PureOp<Split> {
  static constexpr char kName[] = "coco.Split";
  static constexpr char kOperands[] = "x, split?";
  static constexpr Traits kTraits = kPure | kKeepsValues;
  enum Operand { kX, kSplit };
  static constexpr int kResults = kVariadic;
  static constexpr int64_t kMaxOutputs = 1 << 16;
  struct Attributes {
    int64_t axis = 0;
    std::optional<int64_t> num_outputs;
    COCO_ATTRIBUTES(axis, num_outputs);
  };
  static absl::StatusOr<std::vector<Type>> infer(const TypeContext& context,
                                                 const Attributes& attributes);

  using Interfaces = Implements<AxisMap>;
  std::optional<AxisMap> axis_map() const;
};

namespace internal {

// The first index of a slice that is not empty, or 0 if the axis is empty.
inline int64_t slice_start(int64_t start, int64_t size) {
  return std::max<int64_t>(std::min(start < 0 ? start + size : start, size - 1), 0);
}

// Fails if pieces of these sizes cannot make up an axis of `size`.
absl::Status check_pieces(const Shape& pieces, const Dim& size);

}  // namespace internal

namespace internal {
using SlicingOps = OpList<Slice, Split>;
}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_SLICING_H_
