#ifndef COCO_IR_COMMAND_SUBCOMMANDS_H_
#define COCO_IR_COMMAND_SUBCOMMANDS_H_

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "coco/ir/command/invocation.h"

namespace coco::internal {

struct Subcommand {
  const char* name;
  const char* operands;  // With "...", it takes more than one.
  const char* flags;
  const char* summary;
  absl::Status (*run)(Invocation&);
};

absl::Span<const Subcommand> subcommands();

// Those that have files of their own.
absl::Status stats_command(Invocation& invocation);
absl::Status opt_command(Invocation& invocation);
absl::Status run_model_command(Invocation& invocation);

}  // namespace coco::internal

#endif  // COCO_IR_COMMAND_SUBCOMMANDS_H_
