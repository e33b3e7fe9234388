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

// Call it before replacing the uses of `replaced` by `heir`, so that outputs keep their note.
// `heir` takes the note if it certainly has that scale. Otherwise the outputs get an Identity of
// it.
void keep_output_quantization(Value* replaced, Value* heir);

namespace internal {
// Whether that would make an Identity.
bool changes_output_quantization(const Value* replaced, const Value* heir);
}  // namespace internal

}  // namespace coco

#endif  // COCO_IR_OPS_QUANTIZATION_NOTES_H_
