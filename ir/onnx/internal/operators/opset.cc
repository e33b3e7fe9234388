#include "coco/ir/onnx/opset.h"

#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/onnx/internal/notes/carried_fields.h"
#include "coco/ir/onnx/internal/operators/op_to_node.h"
#include "coco/ir/ops/call.h"
#include "coco/ir/ops/control_flow.h"
#include "coco/ir/ops/scan.h"

namespace coco {
namespace {

// These are not in the table of operators. A user's op is a node of its own domain.
bool fits_without_row(const OpKind& kind, int64_t opset) {
  if (kind == kind_of<Scan>()) return opset >= internal::onnx::kFirstOpsetOfScan;
  if (!kind.is_builtin()) return !kind.is_composite() && kind.num_blocks == 0;
  return kind == kind_of<Constant>() || kind == kind_of<Opaque>() || kind == kind_of<Call>() ||
         kind == kind_of<If>() || kind == kind_of<Loop>();
}

}  // namespace

std::optional<int64_t> onnx_opset(const Graph& graph) {
  const std::optional<int64_t> own =
      internal::onnx::number_at(graph.metadata(), internal::onnx::kOpsetKey);
  return own ? own : internal::onnx::number_at(graph.metadata(), internal::onnx::kFunctionOpsetKey);
}

bool fits_onnx_opset(const Op* op, int64_t opset) {
  if (fits_without_row(op->kind(), opset) || internal::onnx::op_to_node(op, nullptr, opset).ok())
    return true;
  return op->prev() && internal::onnx::extras_of(op->prev(), opset) == op;
}

bool fits_onnx_opset(const OpKind& kind, int64_t opset) {
  return fits_without_row(kind, opset) || internal::onnx::operator_for(kind.short_name(), opset);
}

}  // namespace coco
