// The --dim flag.
#ifndef COCO_IR_COMMAND_DIMS_H_
#define COCO_IR_COMMAND_DIMS_H_

#include <map>
#include <string>

#include "coco/ir/command/invocation.h"
#include "coco/ir/graph/graph.h"

namespace coco::internal {

absl::StatusOr<std::map<std::string, Dim>> given_dims(Invocation& invocation);

// Puts those sizes in the place of the graph's symbols. If that fails for a branch that they never
// take, the branch goes. After a failure the graph may be half-changed.
absl::Status bind_dims(Invocation& invocation, Graph& graph);

}  // namespace coco::internal

#endif  // COCO_IR_COMMAND_DIMS_H_
