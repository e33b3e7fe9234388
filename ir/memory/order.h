#ifndef COCO_IR_MEMORY_ORDER_H_
#define COCO_IR_MEMORY_ORDER_H_

#include "absl/status/statusor.h"
#include "coco/ir/graph/graph.h"
#include "coco/ir/memory/rules.h"

namespace coco {

// Moves the ops of each block of the valid `graph` so that less is live at once, and says whether
// it has moved any. A block stays as it is unless its peak goes down. Ops with effects, such as
// calls, keep their order among themselves. It searches within a fixed number of steps, so the
// result depends on the arguments alone. It fails as plan_memory() does, and then changes nothing.
//
//   a = grow(x); b = grow(x); c = shrink(a); d = shrink(b)
//   a = grow(x); c = shrink(a); b = grow(x); d = shrink(b)
absl::StatusOr<bool> order_for_memory(Graph& graph, const MemoryRules& rules = {});

}  // namespace coco

#endif  // COCO_IR_MEMORY_ORDER_H_
