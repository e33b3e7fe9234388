#ifndef COCO_IR_ONNX_INTERNAL_IMPORT_NODE_ORDER_H_
#define COCO_IR_ONNX_INTERNAL_IMPORT_NODE_ORDER_H_

#include "absl/status/status.h"
#include "coco/ir/onnx/internal/proto/model_outline.h"

namespace coco::internal::onnx {

// Puts each node after those that it or its subgraphs read from, and lists the graph's captures.
// Nodes that are in order stay so. Fails for a cycle, or a name that is defined twice.
absl::Status sort_nodes(GraphOutline& graph);

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_IMPORT_NODE_ORDER_H_
