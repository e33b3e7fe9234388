#ifndef COCO_IR_GRAPH_EXPANSION_H_
#define COCO_IR_GRAPH_EXPANSION_H_

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "coco/ir/graph/graph.h"

namespace coco {

// Composite ops may be defined in terms of each other this deep.
inline constexpr int kMaxExpansionDepth = 16;

// Puts its definition in the place of each composite op that `wanted` accepts, also in nested
// blocks and in those definitions. The new ops take its location and metadata, and the one that
// gives its result takes its name. An op whose definition fails stays as it was, and ends the work.
absl::Status expand_composites(Graph& graph, absl::FunctionRef<bool(const Op*)> wanted);

}  // namespace coco

#endif  // COCO_IR_GRAPH_EXPANSION_H_
