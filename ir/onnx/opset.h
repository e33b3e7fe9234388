// What a pass may put in a graph that will be written as ONNX.
#ifndef COCO_IR_ONNX_OPSET_H_
#define COCO_IR_ONNX_OPSET_H_

#include <cstdint>
#include <optional>

#include "coco/ir/graph/graph.h"

namespace coco {

// The version of ONNX's default domain that the graph was imported with, and so will be written in.
// Nothing for any other graph.
std::optional<int64_t> onnx_opset(const Graph& graph);

// Whether `op`, with its present attributes and operands, is written in `opset` as it is, with no
// expansion. Nested blocks are not looked at. The op may be detached.
bool fits_onnx_opset(const Op* op, int64_t opset);
// Whether the opset has an operator for the kind at all: it has none for Gelu before 20.
bool fits_onnx_opset(const OpKind& kind, int64_t opset);

}  // namespace coco

#endif  // COCO_IR_ONNX_OPSET_H_
