// Changing a graph's inputs and outputs, by name. Each leaves a valid graph valid, or fails and
// changes nothing. Each is O(inputs + outputs), unless it says otherwise.
#ifndef COCO_IR_EDIT_PORTS_H_
#define COCO_IR_EDIT_PORTS_H_

#include <cstddef>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "coco/ir/graph/graph.h"

namespace coco {

// Each fails if the new name is taken.
absl::Status rename_input(Graph& graph, absl::string_view name, std::string new_name);
absl::Status rename_output(Graph& graph, absl::string_view name, std::string new_name);

// As the graph's own methods, but they refuse a name that is taken, a type that is not valid, and a
// value that is not in the graph's body.
absl::StatusOr<Value*> add_input(Graph& graph, std::string name, const Type& type);
absl::Status add_output(Graph& graph, std::string name, Value* value);

// Fails, naming a user, if it has one.
absl::Status remove_input(Graph& graph, absl::string_view name);
// The ops that only it needed stay, until erase_dead_ops() or the pass `dce` runs.
absl::Status remove_output(Graph& graph, absl::string_view name);

// Puts a constant in the place of each input that has a default, and returns how many those were.
size_t freeze_input_defaults(Graph& graph);

// Gives an input another shape, and infers again the types that depend on it. An op with no type
// rule keeps only its element types. Fails if an op, a Loop's argument or the input's default does
// not fit. To give a symbol a size everywhere, use bind_symbols. O(size of the graph).
absl::Status set_input_shape(Graph& graph, absl::string_view name, const Shape& shape);

}  // namespace coco

#endif  // COCO_IR_EDIT_PORTS_H_
