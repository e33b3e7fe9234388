// What the integers of a value stand for, where no op says so, as at a model's inputs and outputs.
// A note is metadata, and so is saved with the value.
#ifndef COCO_IR_OPS_QUANTIZATION_NOTES_H_
#define COCO_IR_OPS_QUANTIZATION_NOTES_H_

#include <optional>

#include "coco/ir/graph/value.h"
#include "coco/ir/ops/quantization_params.h"

namespace coco {

std::optional<QuantizationParams> noted_quantization(const Value* value);
// Replaces an earlier note.
void note_quantization(Value* value, const QuantizationParams& quantization);

// Does `replaced->replace_all_uses_with(heir)`, and keeps the noted scale of each output of its
// block that was `replaced`. Unless `heir` is known to have that scale, those outputs become an
// Identity of `heir`, which is appended to the block.
void replace_keeping_quantization(Value* replaced, Value* heir);

}  // namespace coco

#endif  // COCO_IR_OPS_QUANTIZATION_NOTES_H_
