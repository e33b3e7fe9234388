#ifndef COCO_IR_TEXT_GRAPHVIZ_H_
#define COCO_IR_TEXT_GRAPHVIZ_H_

#include <string>

#include "coco/ir/graph/graph.h"

namespace coco {

struct DotOptions {
  // Shows a constant, or an input that has a default, as a line in each op that reads it.
  bool fold_weights = true;
  bool show_attributes = true;
};

// The graph in Graphviz's language: a box for each op, types on the edges, and a cluster for each
// nested block. Partitions, and ops that have been inlined from them, have a colour for each
// target.
std::string to_dot(const Graph& graph, const DotOptions& options = {});

}  // namespace coco

#endif  // COCO_IR_TEXT_GRAPHVIZ_H_
