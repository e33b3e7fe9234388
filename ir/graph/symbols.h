#ifndef COCO_IR_GRAPH_SYMBOLS_H_
#define COCO_IR_GRAPH_SYMBOLS_H_

#include <map>
#include <string>

#include "absl/status/status.h"
#include "coco/ir/graph/graph.h"

namespace coco {

// Puts sizes, or other symbols, in the place of symbols throughout the graph, and infers its types
// again: bind_symbols(graph, {{"batch", 1}}). What a type declares and no rule can infer stays.
//
// Fails, and changes nothing, if a symbol appears nowhere, or if an op or an input's default does
// not fit the sizes.
absl::Status bind_symbols(Graph& graph, const std::map<std::string, Dim>& sizes);

}  // namespace coco

#endif  // COCO_IR_GRAPH_SYMBOLS_H_
