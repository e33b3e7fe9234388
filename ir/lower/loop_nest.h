// Ops as nests of loops over strided elements, for generating code or programming a DMA engine. See
// docs/emitting.md.
#ifndef COCO_IR_LOWER_LOOP_NEST_H_
#define COCO_IR_LOWER_LOOP_NEST_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "coco/ir/graph/op.h"

namespace coco {

struct LoopNest {
  // The element of `value` at `offset`, plus each loop's index times its stride.
  struct Access {
    const Value* value = nullptr;  // Null for an absent operand.
    int64_t offset = 0;
    std::vector<int64_t> strides{};
  };

  // From the outermost loop in. None runs just once, and no two neighbours could be merged.
  std::vector<int64_t> sizes;
  Access result;
  std::vector<Access> operands;
};

// Each fails unless the op is of that sort, and has fixed shapes and constant parameters.

// It has all the operands, which broadcast. QuantizeLinear and DequantizeLinear count as
// elementwise if they have one scale.
absl::StatusOr<LoopNest> elementwise_loops(const Op* op);

// Nests that each copy one operand, to be run in order. An absent one stands for 0. It takes a
// view, Transpose, Concat, Split, Slice, Pad, Expand, Tile, a Gather of one index, and a Resize
// that repeats each element.
absl::StatusOr<std::vector<LoopNest>> copy_loops(const Op* op);

// For ReduceSum and its kin, and their integer forms. Each element of the result combines those of
// the first operand that `inner` visits, from the place that `outer` has reached.
struct ReductionLoops {
  LoopNest outer;
  LoopNest inner;
};
absl::StatusOr<ReductionLoops> reduction_loops(const Op* op);

}  // namespace coco

#endif  // COCO_IR_LOWER_LOOP_NEST_H_
