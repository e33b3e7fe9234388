#include "coco/ir/edit/find.h"

#include <utility>

#include "coco/ir/edit/internal/name_index.h"

namespace coco {

absl::StatusOr<const Value*> find_value(const Graph& graph, absl::string_view name) {
  return internal::index_values(graph).find(name);
}

absl::StatusOr<Value*> find_value(Graph& graph, absl::string_view name) {
  COCO_ASSIGN_OR_RETURN(const Value* value, find_value(std::as_const(graph), name));
  return const_cast<Value*>(value);
}

absl::StatusOr<const Op*> find_op(const Graph& graph, absl::string_view name) {
  internal::NameIndex<const Op*> index("op");
  walk(graph.body(), [&](const Op* op) { index.add(op->name(), op); });
  return index.find(name);
}

absl::StatusOr<Op*> find_op(Graph& graph, absl::string_view name) {
  COCO_ASSIGN_OR_RETURN(const Op* op, find_op(std::as_const(graph), name));
  return const_cast<Op*>(op);
}

}  // namespace coco
