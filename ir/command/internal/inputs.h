// The values that a model is run on.
#ifndef COCO_IR_COMMAND_INTERNAL_INPUTS_H_
#define COCO_IR_COMMAND_INTERNAL_INPUTS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "coco/ir/command/invocation.h"
#include "coco/ir/compare/random_inputs.h"
#include "coco/ir/module/schema.h"

namespace coco::internal {

absl::StatusOr<uint64_t> given_seed(Invocation& invocation);

// What --seed and --dim say. It gives the arguments the shapes of --input-shape. Fails for a symbol
// that no argument has.
absl::StatusOr<RandomInputOptions> random_options(Invocation& invocation, FunctionSchema& schema);

// Each gives a value for each argument, or nothing for one that takes its default. A file may have
// "NAME=" before it.
using GivenInputs = std::vector<std::optional<StackValue>>;
absl::StatusOr<GivenInputs> make_up_inputs(const FunctionSchema& schema,
                                           const RandomInputOptions& options);
absl::StatusOr<GivenInputs> read_inputs(Invocation& invocation, const FunctionSchema& schema,
                                        absl::Span<const std::string> files);

}  // namespace coco::internal

#endif  // COCO_IR_COMMAND_INTERNAL_INPUTS_H_
