// Elementwise ops and reductions, as loops.
#include "coco/ir/lower/loop_nest.h"

#include <algorithm>
#include <utility>

#include "coco/ir/graph/cast.h"
#include "coco/ir/lower/internal/emitting/nests.h"
#include "coco/ir/lower/limit.h"
#include "coco/ir/ops/builtin_ops.h"
#include "coco/ir/ops/integer.h"

namespace coco {

absl::StatusOr<LoopNest> elementwise_loops(const Op* op) {
  COCO_CHECK(op, "elementwise_loops", "the op is null");
  const bool has_one_scale =
      isa<QuantizeLinear, DequantizeLinear>(op) && op->operand(1)->type().num_elements() == 1;
  if (!op->kind().has(kElementwise) && !has_one_scale) return error("it is not elementwise");
  COCO_RETURN_IF_ERROR(limit::static_shapes()(op));
  LoopNest nest = lowering::nest_over(op->result(), op->result(), nullptr);
  nest.operands.clear();
  for (const Value* x : op->operands())
    nest.operands.push_back(lowering::access_to(x, nest.sizes.size()));
  return lowering::merged(std::move(nest));
}

absl::StatusOr<ReductionLoops> reduction_loops(const Op* op) {
  COCO_CHECK(op, "reduction_loops", "the op is null");
  if (!isa<ReduceSum, ReduceProd, ReduceMean, ReduceMin, ReduceMax, ReduceL1, ReduceL2,
           ReduceSumSquare, ReduceLogSum, ReduceLogSumExp, Integer<ReduceSum>, Integer<ReduceMean>>(
          op))
    return error("it is no reduction");
  const bool reduces_all = op->any_attributes().find("noop_with_empty_axes") == false;
  COCO_RETURN_IF_ERROR(limit::static_shapes()(op));
  COCO_ASSIGN_OR_RETURN(const Axes axes, lowering::axes_in(op, 1, 0));
  LoopNest outer = lowering::nest_over(op->operand(0), nullptr, op->operand(0));
  LoopNest inner = outer;
  for (size_t axis = 0; axis < outer.sizes.size(); ++axis) {
    const bool is_reduced =
        axes.empty() ? reduces_all : std::count(axes.begin(), axes.end(), axis) > 0;
    (is_reduced ? outer : inner).sizes[axis] = 1;
  }
  if (op->operand(0)->type().num_elements() == 0)
    inner = {{0}, {nullptr, 0, {0}}, {{op->operand(0), 0, {0}}}};
  outer.result = lowering::dense_access(op->result(), outer.sizes);
  inner.result.value = op->result();
  return ReductionLoops{lowering::merged(std::move(outer)), lowering::merged(std::move(inner))};
}

}  // namespace coco
