#ifndef COCO_IR_COMPARE_INTERNAL_EFFORT_H_
#define COCO_IR_COMPARE_INTERNAL_EFFORT_H_

#include "coco/ir/graph/graph.h"

namespace coco::internal {

// Checked mode does not run a graph that takes more than this.
inline constexpr double kMostEffort = 0x1p37;

// About how long one run takes, in multiply-adds, if its symbols are small. Only ops whose Work is
// known count.
double effort_of(const Graph& graph);

}  // namespace coco::internal

#endif  // COCO_IR_COMPARE_INTERNAL_EFFORT_H_
