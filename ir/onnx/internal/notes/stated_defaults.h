// An attribute that has its default comes back if the file had it, since some of ONNX Runtime's
// fusions find a pattern only then.
#ifndef COCO_IR_ONNX_INTERNAL_NOTES_STATED_DEFAULTS_H_
#define COCO_IR_ONNX_INTERNAL_NOTES_STATED_DEFAULTS_H_

#include "coco/ir/graph/op.h"
#include "coco/ir/onnx/internal/operators/operator_table.h"

namespace coco::internal::onnx {

// Notes the attributes of `node` that have their defaults in `op`, which was made from it.
void note_stated_defaults(const Node& node, const Op* op, Metadata& metadata);

// Adds those to `node`, which is being made from `op` and still has coco's spellings.
void restore_stated_defaults(const Op* op, int64_t opset, Node& node);

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_NOTES_STATED_DEFAULTS_H_
