#ifndef COCO_IR_COMMAND_INTERNAL_SUBCOMMANDS_SUBCOMMANDS_H_
#define COCO_IR_COMMAND_INTERNAL_SUBCOMMANDS_SUBCOMMANDS_H_

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "coco/ir/command/invocation.h"

namespace coco::internal {

// The second operand, or else -o.
absl::StatusOr<std::string> model_to_write(Invocation& invocation);
absl::StatusOr<std::optional<double>> given_tolerance(Invocation& invocation);

absl::Status print_command(Invocation& invocation);
absl::Status verify_command(Invocation& invocation);
absl::Status dot_command(Invocation& invocation);
absl::Status convert_command(Invocation& invocation);
absl::Status stats_command(Invocation& invocation);
absl::Status opt_command(Invocation& invocation);
absl::Status lower_command(Invocation& invocation);
absl::Status quantize_command(Invocation& invocation);
absl::Status plan_command(Invocation& invocation);
absl::Status diff_command(Invocation& invocation);
absl::Status run_model_command(Invocation& invocation);

}  // namespace coco::internal

#endif  // COCO_IR_COMMAND_INTERNAL_SUBCOMMANDS_SUBCOMMANDS_H_
