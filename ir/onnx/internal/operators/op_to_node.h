#ifndef COCO_IR_ONNX_INTERNAL_OPERATORS_OP_TO_NODE_H_
#define COCO_IR_ONNX_INTERNAL_OPERATORS_OP_TO_NODE_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "coco/ir/graph/op.h"
#include "coco/ir/onnx/internal/operators/operator_table.h"

namespace coco::internal::onnx {

// The one node that means in `opset` what a built-in op means, or why there is none. If `extras` is
// not null, the node gives its results too.
absl::StatusOr<Node> op_to_node(const Op* op, const Op* extras, int64_t opset);

// The next op, if it gives the further outputs of `op`'s node, such as MaxPool's indices, or null.
const Op* extras_of(const Op* op, int64_t opset);

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_OPERATORS_OP_TO_NODE_H_
