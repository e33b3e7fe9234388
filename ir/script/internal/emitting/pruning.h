#ifndef COCO_IR_SCRIPT_INTERNAL_EMITTING_PRUNING_H_
#define COCO_IR_SCRIPT_INTERNAL_EMITTING_PRUNING_H_

#include "coco/ir/graph/graph.h"

namespace coco::internal::script {

// Erases what no output and no effect needs. Unlike erase_dead_ops(), that includes single results
// of an If and carried values of a Loop. O(ops + uses).
void prune(Graph& graph);

}  // namespace coco::internal::script

#endif  // COCO_IR_SCRIPT_INTERNAL_EMITTING_PRUNING_H_
