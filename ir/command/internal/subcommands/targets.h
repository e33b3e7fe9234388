// The targets that flags name.
#ifndef COCO_IR_COMMAND_INTERNAL_SUBCOMMANDS_TARGETS_H_
#define COCO_IR_COMMAND_INTERNAL_SUBCOMMANDS_TARGETS_H_

#include <vector>

#include "coco/ir/command/invocation.h"
#include "coco/ir/lower/target.h"

namespace coco::internal {

// That of --opset, or else those of --target, in order.
absl::StatusOr<std::vector<Target>> given_targets(Invocation& invocation);

}  // namespace coco::internal

#endif  // COCO_IR_COMMAND_INTERNAL_SUBCOMMANDS_TARGETS_H_
