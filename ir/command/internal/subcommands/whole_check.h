// What --check does last: it compares the whole model with what it was.
#ifndef COCO_IR_COMMAND_INTERNAL_SUBCOMMANDS_WHOLE_CHECK_H_
#define COCO_IR_COMMAND_INTERNAL_SUBCOMMANDS_WHOLE_CHECK_H_

#include <string>

#include "coco/ir/command/internal/model_diff.h"

namespace coco::internal {

// Says how far the outputs have moved, or why that is not known. Fails if they differ, unless lossy
// steps were taken, or integers were rounded otherwise.
absl::StatusOr<std::string> check_whole_model(const absl::StatusOr<FlatModel>& before,
                                              const EntryPoint& entry,
                                              const CommandOptions& options,
                                              const PassReport& report);

}  // namespace coco::internal

#endif  // COCO_IR_COMMAND_INTERNAL_SUBCOMMANDS_WHOLE_CHECK_H_
