// The steps from a model as it was read to a graph that a backend can take. See docs/emitting.md.
#ifndef COCO_IR_COMMAND_COMPILING_H_
#define COCO_IR_COMMAND_COMPILING_H_

#include <memory>

#include "coco/ir/command/entry_point.h"
#include "coco/ir/exec/dataset.h"

namespace coco {

// The flat graph, with the sizes that --dim and --input-shape give or else their defaults, and the
// layouts that --channels-last gives. An input with a default becomes a constant. Fails, naming the
// flag, if an input's size is still open.
absl::StatusOr<std::unique_ptr<Graph>> static_graph(Invocation& invocation,
                                                    const EntryPoint& entry);

// The samples that --data names for the graph's inputs, or none without the flag. Shapes, types and
// counts are checked at once, and elements as each sample is read. It outlives its arguments, and
// may be read from many threads. The files must not change meanwhile.
absl::StatusOr<Dataset> read_dataset(Invocation& invocation, const Graph& graph);

// Runs the default passes on `graph`, lowers it to the target, and prints the warnings of both. It
// obeys --allow-lossy.
absl::StatusOr<std::unique_ptr<Graph>> simplify_and_lower(Invocation& invocation,
                                                          std::unique_ptr<Graph> graph,
                                                          const Target& target);

}  // namespace coco

#endif  // COCO_IR_COMMAND_COMPILING_H_
