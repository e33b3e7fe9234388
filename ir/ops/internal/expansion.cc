// It stands among the ops, above its header, since keeping a scale may take an Identity.
#include "coco/ir/graph/expansion.h"

#include <algorithm>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "coco/core/located_status.h"
#include "coco/ir/graph/builder.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/ops/quantization_notes.h"

namespace coco {
namespace {

absl::Status check_replacements(const Op* op, const std::vector<Value*>& values) {
  if (values.size() != op->num_results()) {
    return error("it gives ", internal::count_of(values.size(), "result"), ", expected ",
                 op->num_results());
  }
  for (const Value* result : op->results()) {
    if (!values[result->index()] || &values[result->index()]->manager() != &op->manager())
      return error("it gives no value of the graph for result ", result->index());
    const Type& type = values[result->index()]->type();
    if (!agree(type, result->type())) {
      return error("it gives ", type.to_string(), ", expected ", result->type().to_string());
    }
  }
  return absl::OkStatus();
}

absl::Status expand(Op* op) {
  Builder builder(op->parent());
  builder.move_before(op);
  builder.set_location(op->location());
  const Op* before = op->prev();
  absl::Cleanup undo = [&] {
    while (op->prev() != before) op->manager().erase(op->prev());
  };
  const std::vector<Value*> operands(op->operands().begin(), op->operands().end());
  const std::vector<Value*> values =
      op->kind().mechanics.expand(builder, operands, *internal::Access::record(op));
  if (builder.status().ok()) builder.fail(check_replacements(op, values));
  if (!builder.status().ok())
    return error_at(op, with_context(builder.status(), "in its definition"));
  std::move(undo).Cancel();

  for (Op* made = op->prev(); made != before && op->has_notes(); made = made->prev()) {
    if (isa<Constant>(made)) continue;
    inherit_metadata(made, op->metadata());
    const bool gives_result = !values.empty() && values[0]->producer() == made;
    if (gives_result && made->name().empty()) made->set_name(op->name());
  }
  for (Value* result : op->results()) {
    Value* value = values[result->index()];
    // An operand's integers may stand for other numbers than the result's.
    const bool keeps_own_notes =
        noted_quantization(result) && std::count(operands.begin(), operands.end(), value) > 0;
    if (value->producer() && value->name().empty() && !keeps_own_notes)
      inherit_notes(value, result);
    replace_keeping_quantization(result, value);
  }
  op->manager().erase(op);
  return absl::OkStatus();
}

}  // namespace

absl::Status expand_composites(Graph& graph, absl::FunctionRef<bool(const Op*)> wanted) {
  for (int depth = 0;; ++depth) {
    std::vector<Handle<Op>> composites;
    walk(graph.body(), [&](Op* op) {
      if (op->kind().is_composite() && wanted(op)) composites.push_back(graph.manager().handle(op));
    });
    if (composites.empty()) return absl::OkStatus();
    for (const Handle<Op>& handle : composites) {
      Op* op = graph.manager().get(handle);
      if (op && depth == kMaxExpansionDepth) {
        return error_at(op, error("its definition is nested more than ", depth, " deep"));
      }
      if (op) COCO_RETURN_IF_ERROR(expand(op));
    }
  }
}

}  // namespace coco
