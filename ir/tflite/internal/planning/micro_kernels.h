// What TFLite Micro's reference kernels allow of a plan, and what they need.
#ifndef COCO_IR_TFLITE_INTERNAL_PLANNING_MICRO_KERNELS_H_
#define COCO_IR_TFLITE_INTERNAL_PLANNING_MICRO_KERNELS_H_

#include <cstdint>

#include "coco/ir/graph/op.h"
#include "coco/ir/tflite/internal/file/schema.h"

namespace coco::internal::tflite {

bool is_view(Code code);
bool runs_in_place(Code code);

// Micro places scratch itself, in the lowest gap that holds it, so a plan need only leave one. `op`
// has the operator's inputs and outputs.
int64_t scratch_bytes(Code code, const Op* op);

}  // namespace coco::internal::tflite

#endif  // COCO_IR_TFLITE_INTERNAL_PLANNING_MICRO_KERNELS_H_
