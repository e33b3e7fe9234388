#include "coco/ir/graph/symbols.h"

#include <set>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/internal/inference/refinement.h"
#include "coco/ir/graph/internal/inference/type_log.h"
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
    return log_.keep_if(verify(graph));
  }

 private:
  absl::Status bind(Block* block, int depth) {
    if (depth > kMaxBlockDepth)
      return error("blocks are nested more than ", kMaxBlockDepth, " deep");
    for (Value* argument : block->arguments()) {
      log_.save(argument);
      bind(argument);
    }
    for (Op* op = block->front(); op; op = op->next()) {
      for (Block* inner : op->blocks()) COCO_RETURN_IF_ERROR(bind(inner, depth + 1));
      log_.save(op);
      for (Value* result : op->results()) bind(result);
      const absl::Status status = refine_types(op, cache_);
      if (!status.ok()) return error_at(op, status);
    }
    return absl::OkStatus();
  }

  void bind(Value* value) {
    value->set_type(value->type().substitute([&](absl::string_view name) {
      const auto bound = sizes_.find(*symbols_.emplace(name).first);
      return bound == sizes_.end() ? Dim::symbol(name) : bound->second;
    }));
  }

  const std::map<std::string, Dim>& sizes_;
  std::set<std::string> symbols_;
  internal::SignatureCache cache_;
  internal::TypeLog log_;
};

}  // namespace

absl::Status bind_symbols(Graph& graph, const std::map<std::string, Dim>& sizes) {
  for (const auto& [name, size] : sizes) {
    if (always_at_most(0, size)) continue;
    return error("the size of ", name, " is ", size.to_string(), ", expected at least 0");
  }
  return Binder(sizes).run(graph);
}

}  // namespace coco
