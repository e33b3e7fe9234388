#ifndef COCO_IR_ONNX_INTERNAL_OPERATORS_DISPUTED_SIZES_H_
#define COCO_IR_ONNX_INTERNAL_OPERATORS_DISPUTED_SIZES_H_

#include "coco/ir/graph/op.h"

namespace coco::internal::onnx {

// Whether ONNX Runtime may give the op's result another shape than the specification does. Such a
// node is left opaque, since folding either shape into a model would be wrong for some runtime. The
// op has passed its type rule.
bool has_disputed_size(const Op* op);

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_OPERATORS_DISPUTED_SIZES_H_
