// Finding parts of a graph by name. Each is O(size of the graph), and looks in nested blocks too.
// It fails if there are several, or if there is none, and then suggests a near name.
#ifndef COCO_IR_EDIT_FIND_H_
#define COCO_IR_EDIT_FIND_H_

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "coco/ir/graph/graph.h"

namespace coco {

// An input, a result or a block's argument. An output's name stands for its value, and comes first.
absl::StatusOr<Value*> find_value(Graph& graph, absl::string_view name);
absl::StatusOr<const Value*> find_value(const Graph& graph, absl::string_view name);

absl::StatusOr<Op*> find_op(Graph& graph, absl::string_view name);
absl::StatusOr<const Op*> find_op(const Graph& graph, absl::string_view name);

}  // namespace coco

#endif  // COCO_IR_EDIT_FIND_H_
