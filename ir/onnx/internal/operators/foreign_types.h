// The operators that ONNX Runtime's tools fuse and quantise a model to, which stay opaque.
#ifndef COCO_IR_ONNX_INTERNAL_OPERATORS_FOREIGN_TYPES_H_
#define COCO_IR_ONNX_INTERNAL_OPERATORS_FOREIGN_TYPES_H_

#include "coco/ir/graph/op_set.h"
#include "coco/ir/graph/opaque.h"

namespace coco::internal::onnx {

// Gives its results the types that its operands' types imply, if it is one of the common ones.
void set_foreign_types(Opaque* op, const OpSet& ops);

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_OPERATORS_FOREIGN_TYPES_H_
