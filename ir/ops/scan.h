#ifndef COCO_IR_OPS_SCAN_H_
#define COCO_IR_OPS_SCAN_H_

#include <vector>

#include "coco/ir/ops/internal/pure_op.h"

namespace coco {

// Runs its block on each slice of its last `num_scan_inputs` operands, which are equally long.
//
//   the block:   (states..., slices...) -> states..., steps...
//   the results: the last states, then each output's steps stacked along a new axis
//
// Unlike a Loop's carried value, a state keeps its shape. Each list of axes or directions has an
// entry for each scanned operand or stacked result, or is empty for zeros. A direction of 1 is
// backwards.
struct Scan : internal::PureOp<Scan> {
  static constexpr char kName[] = "coco.Scan";
  static constexpr char kOperands[] = "inputs...";
  static constexpr int kResults = kVariadic;
  static constexpr int kBlocks = 1;
  struct Attributes {
    int64_t num_scan_inputs = 1;
    std::vector<int64_t> scan_input_axes;
    std::vector<int64_t> scan_input_directions;
    std::vector<int64_t> scan_output_axes;
    std::vector<int64_t> scan_output_directions;
    COCO_ATTRIBUTES(num_scan_inputs, scan_input_axes, scan_input_directions, scan_output_axes,
                    scan_output_directions);
  };
  static absl::StatusOr<std::vector<Type>> infer(const TypeContext& context,
                                                 const Attributes& attributes);
};

namespace internal {

inline int64_t entry_or_zero(Sizes list, size_t index) {
  return index < list.size() ? list[index] : 0;
}

// `type` without one of its axes.
absl::StatusOr<Type> slice_type(const Type& type, int64_t axis);

}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_SCAN_H_
