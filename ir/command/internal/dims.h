// The --dim flag.
#ifndef COCO_IR_COMMAND_INTERNAL_DIMS_H_
#define COCO_IR_COMMAND_INTERNAL_DIMS_H_

#include <map>
#include <string>

#include "coco/ir/command/invocation.h"
#include "coco/ir/graph/graph.h"

namespace coco::internal {

absl::StatusOr<std::map<std::string, Dim>> given_dims(Invocation& invocation);

}  // namespace coco::internal

#endif  // COCO_IR_COMMAND_INTERNAL_DIMS_H_
