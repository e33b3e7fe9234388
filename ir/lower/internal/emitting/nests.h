// Building a LoopNest from an op whose shapes are fixed.
#ifndef COCO_IR_LOWER_INTERNAL_EMITTING_NESTS_H_
#define COCO_IR_LOWER_INTERNAL_EMITTING_NESTS_H_

#include <cstddef>

#include "coco/ir/graph/shapes.h"
#include "coco/ir/lower/internal/shared/building.h"
#include "coco/ir/lower/loop_nest.h"

namespace coco::lowering {

using Access = LoopNest::Access;

Integers sizes_of(const Value* value);
// Of a value that has those sizes. An axis of size 1 broadcasts.
Access dense_access(const Value* value, const Integers& sizes);
// Of the whole value, lined up with the last of `rank` loops.
Access access_to(const Value* value, size_t rank);
// Over the elements of `shaped`.
LoopNest nest_over(const Value* shaped, const Value* result, const Value* operand);
// With as few loops as can be.
LoopNest merged(LoopNest nest);

// The numbers in an operand. An absent one stands for `otherwise`, or for the first `count` axes.
absl::StatusOr<Integers> parameter(const Op* op, size_t index, Integers otherwise = {});
absl::StatusOr<Axes> axes_in(const Op* op, size_t index, size_t count);

}  // namespace coco::lowering

#endif  // COCO_IR_LOWER_INTERNAL_EMITTING_NESTS_H_
