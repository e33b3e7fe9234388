#ifndef COCO_IR_COMMAND_INPUTS_H_
#define COCO_IR_COMMAND_INPUTS_H_

#include "absl/status/statusor.h"
#include "coco/ir/command/invocation.h"
#include "coco/ir/module/schema.h"

namespace coco::internal {

// A value for each argument: from the files after the model or, if there are none, random. One that
// has a default and no file takes its default.
absl::StatusOr<Stack> gather_inputs(Invocation& invocation, const FunctionSchema& schema);

}  // namespace coco::internal

#endif  // COCO_IR_COMMAND_INPUTS_H_
