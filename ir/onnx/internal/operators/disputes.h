// Where ONNX Runtime departs from the specification. Folding either answer into a model would be
// wrong for some runtime. Each function takes an op that has passed its type rule.
#ifndef COCO_IR_ONNX_INTERNAL_OPERATORS_DISPUTES_H_
#define COCO_IR_ONNX_INTERNAL_OPERATORS_DISPUTES_H_

#include "coco/ir/graph/op.h"

namespace coco::internal::onnx {

// Whether they may give the op's result different shapes. Such a node is left opaque.
bool has_disputed_size(const Op* op);

// Whether they may give it different elements, where its type takes no side. Such an op is pinned.
bool has_disputed_elements(const Op* op);

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_OPERATORS_DISPUTES_H_
