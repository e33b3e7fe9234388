// Sizes for symbols, for whatever needs fixed ones and is given no others. They are metadata of the
// graph, and so are saved with it.
#ifndef COCO_IR_GRAPH_DEFAULT_SIZES_H_
#define COCO_IR_GRAPH_DEFAULT_SIZES_H_

#include <cstdint>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "coco/ir/graph/graph.h"

namespace coco {

std::map<std::string, int64_t> default_sizes(const Graph& graph);
// Replaces them all.
void set_default_sizes(Graph& graph, const std::map<std::string, int64_t>& sizes);

// As bind_symbols, for each default whose symbol the graph still has. Says whether it bound any.
absl::StatusOr<bool> bind_default_sizes(Graph& graph);

}  // namespace coco

#endif  // COCO_IR_GRAPH_DEFAULT_SIZES_H_
