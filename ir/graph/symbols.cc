#include "coco/ir/graph/symbols.h"

#include <set>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/refine.h"
#include "coco/ir/graph/verifier.h"

namespace coco {
namespace {

class Binder {
 public:
  explicit Binder(const std::map<std::string, Dim>& sizes) : sizes_(sizes) {}

  absl::Status run(Graph& graph) {
    COCO_RETURN_IF_ERROR(bind(graph.body(), /*depth=*/0));
    for (const auto& [name, size] : sizes_) {
      if (symbols_.count(name) != 0) continue;
      return error("there is no symbol ", name, ", expected one of [",
                   absl::StrJoin(symbols_, ", "), "]");
    }
    return verify(graph);
  }

  void undo() {
    for (const auto& [value, type] : old_types_) internal::Access::set_type(value, type);
    for (const auto& [op, count] : old_counts_) internal::Access::drop_results_from(op, count);
  }

 private:
  absl::Status bind(Block* block, int depth) {
    if (depth > kMaxBlockDepth)
      return error("blocks are nested more than ", kMaxBlockDepth, " deep");
    for (Value* argument : block->arguments()) bind(argument);
    for (Op* op = block->front(); op; op = op->next()) {
      for (Block* inner : op->blocks()) COCO_RETURN_IF_ERROR(bind(inner, depth + 1));
      for (Value* result : op->results()) bind(result);
      const size_t results = op->num_results();
      const absl::Status status = refine_types(op, cache_);
      if (!status.ok()) return internal::error_at(op, status);
      if (op->num_results() != results) old_counts_.emplace_back(op, results);
    }
    return absl::OkStatus();
  }

  void bind(Value* value) {
    old_types_.emplace_back(value, internal::Access::type(value));
    value->set_type(value->type().substitute([&](absl::string_view name) {
      const auto bound = sizes_.find(*symbols_.emplace(name).first);
      return bound == sizes_.end() ? Dim::symbol(name) : bound->second;
    }));
  }

  const std::map<std::string, Dim>& sizes_;
  std::set<std::string> symbols_;
  internal::SignatureCache cache_;
  std::vector<std::pair<Value*, const internal::InternedType*>> old_types_;
  std::vector<std::pair<Op*, size_t>> old_counts_;
};

}  // namespace

absl::Status bind_symbols(Graph& graph, const std::map<std::string, Dim>& sizes) {
  for (const auto& [name, size] : sizes) {
    if (always_at_most(0, size)) continue;
    return error("the size of ", name, " is ", size.to_string(), ", expected at least 0");
  }
  Binder binder(sizes);
  absl::Status status = binder.run(graph);
  if (!status.ok()) binder.undo();
  return status;
}

}  // namespace coco
