#include "coco/ir/onnx/target.h"

#include <algorithm>
#include <string>
#include <utility>

#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/onnx/internal/notes/carried_fields.h"
#include "coco/ir/onnx/internal/operators/element_types.h"
#include "coco/ir/onnx/internal/operators/old_restrictions.h"
#include "coco/ir/onnx/internal/operators/op_to_node.h"
#include "coco/ir/onnx/opset.h"

namespace coco {
namespace internal::onnx {
namespace {

absl::Status check_in_opset(const Op* op, int64_t opset) {
  if (isa<Opaque>(op)) {
    const std::optional<int64_t> own = number_at(op->metadata(), kOpsetKey);
    if (!own || own == opset || !is_standard_opaque(op)) return absl::OkStatus();
    return error("it is opaque, so its meaning is known only in opset ", *own);
  }
  if (!fits_onnx_opset(op, opset)) return op_to_node(op, nullptr, opset).status();
  COCO_RETURN_IF_ERROR(check_old_restrictions(op, opset));
  const Operator* row = operator_for(op->kind().short_name(), opset);
  if (!row && op->num_blocks() == 0) return absl::OkStatus();
  return check_element_types(op, row ? row->op_type : op->kind().short_name(), opset);
}

absl::Status note_opset(Graph& graph, int64_t opset) {
  const std::optional<int64_t> own = onnx_opset(graph);
  if (own == opset) return absl::OkStatus();
  if (find_metadata(graph.metadata(), kKeptFunctionKey))
    return error("a local function is opaque, so its meaning is known only in opset ",
                 own.value_or(0));
  Metadata metadata = graph.metadata();
  for (const char* key : {kOpsetKey, kFunctionOpsetKey}) erase_metadata(metadata, key);
  metadata.emplace_back(kOpsetKey, absl::StrCat(opset));
  // A runtime that needs an old opset is likely to refuse a new IR version too.
  for (auto& [key, value] : metadata) {
    if (key == kIrVersionKey) value = absl::StrCat(ir_version_for(opset));
  }
  graph.set_metadata(std::move(metadata));
  return absl::OkStatus();
}

}  // namespace
}  // namespace internal::onnx

absl::StatusOr<Target> onnx_target(int64_t opset) {
  COCO_RETURN_IF_ERROR(internal::onnx::check_opset(opset));
  Target target(absl::StrCat("onnx:", opset));
  target.accept_kinds(
      [opset](const OpKind& kind) {
        return fits_onnx_opset(kind, opset) || internal::onnx::gives_later_outputs(kind, opset);
      },
      {[opset](const Op* op) { return internal::onnx::check_in_opset(op, opset); }});
  target.add_finalizer([opset](Graph& graph) { return internal::onnx::note_opset(graph, opset); });
  return target;
}

}  // namespace coco
