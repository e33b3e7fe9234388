// What is known of the scales of integers, for the code that must keep them.
#ifndef COCO_IR_OPS_INTERNAL_SCALES_H_
#define COCO_IR_OPS_INTERNAL_SCALES_H_

#include <optional>

#include "absl/status/status.h"
#include "coco/ir/graph/graph.h"
#include "coco/ir/ops/quantization_params.h"

namespace coco::internal {

// By a note or by the op that makes the integers, at most a few moves of their elements back, or
// else by the ops that read them, if they agree.
std::optional<QuantizationParams> known_quantization(const Value* value);

// Gives `port`, which stands for `value` in a part of its graph, a note of what is known.
void note_known_quantization(Value* port, const Value* value);

// Fails if both are known and they differ, with a message that follows "it".
absl::Status check_same_quantization(const std::optional<QuantizationParams>& expected,
                                     const std::optional<QuantizationParams>& found);

// Fails if a note does not parse, since noted_quantization() would pass over it.
absl::Status verify_quantization_notes(const Graph& graph);

// Whether `replaced` is an output with a note that is not known to hold of `heir`.
bool changes_output_quantization(const Value* replaced, const Value* heir);

// What replace_keeping_quantization does before it replaces.
void keep_output_quantization(Value* replaced, Value* heir);

}  // namespace coco::internal

#endif  // COCO_IR_OPS_INTERNAL_SCALES_H_
