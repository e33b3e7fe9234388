#ifndef COCO_IR_COMPARE_INTERNAL_EFFORT_H_
#define COCO_IR_COMPARE_INTERNAL_EFFORT_H_

#include "coco/ir/graph/graph.h"

namespace coco::internal {

// About how long one run takes, in multiply-adds, if its symbols are small. Only ops whose Work is
// known count.
double effort_of(const Graph& graph);
// Those of its inputs that have no default, likewise.
double random_elements_of(const Graph& graph);

// Whether checked mode may run a graph that holds that many versions of a model.
bool is_small_enough_to_check(const Graph& graph, int versions = 1);

}  // namespace coco::internal

#endif  // COCO_IR_COMPARE_INTERNAL_EFFORT_H_
