// The samples that --data names. See docs/data.md.
#ifndef COCO_IR_COMMAND_DATA_H_
#define COCO_IR_COMMAND_DATA_H_

#include "absl/status/statusor.h"
#include "coco/ir/command/invocation.h"
#include "coco/ir/graph/graph.h"
#include "coco/ir/lower/dataset.h"

namespace coco {

// Samples for the graph's inputs, or none without the flag. Shapes, types and counts are checked at
// once, and elements as each sample is read. It outlives its arguments, and may be read from many
// threads. The files must not change meanwhile.
absl::StatusOr<Dataset> read_data(Invocation& invocation, const Graph& graph);

}  // namespace coco

#endif  // COCO_IR_COMMAND_DATA_H_
