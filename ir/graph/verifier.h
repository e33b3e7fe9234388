#ifndef COCO_IR_GRAPH_VERIFIER_H_
#define COCO_IR_GRAPH_VERIFIER_H_

#include <vector>

#include "absl/status/status.h"
#include "coco/core/diagnostic.h"
#include "coco/ir/graph/graph.h"

namespace coco {

// Every fault in the graph's body, in order: a value that is read where it is not defined, an op
// that its type rule refuses, a stale or missing type, a repeated input or output name, and blocks
// nested too deep. Detached ops are not looked at. O(ops + uses).
std::vector<Diagnostic> find_faults(const Graph& graph);

// The same as one status, with a line for each fault.
absl::Status verify(const Graph& graph);

}  // namespace coco

#endif  // COCO_IR_GRAPH_VERIFIER_H_
