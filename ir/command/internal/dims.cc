#include "coco/ir/command/internal/dims.h"

#include <cstdint>
#include <optional>
#include <set>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/ir/command/entry_point.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/internal/inference/refinement.h"
#include "coco/ir/graph/known_values.h"
#include "coco/ir/graph/symbols.h"
#include "coco/ir/graph/verifier.h"

namespace coco::internal {
namespace {

// Binds symbols like bind_symbols, and replaces each If that the sizes decide by its branch, since
// the other need not suit them. On failure the graph is fit only to be thrown away.
class PruningBinder {
 public:
  explicit PruningBinder(const std::map<std::string, Dim>& sizes) : sizes_(sizes) {}

  absl::Status run(Graph& graph) {
    substitute(graph.body());
    for (const auto& [name, size] : sizes_) {
      if (symbols_.count(name) != 0) continue;
      return error("there is no symbol ", name, ", expected one of [",
                   absl::StrJoin(symbols_, ", "), "]");
    }
    COCO_RETURN_IF_ERROR(infer(graph.body()));
    return verify(graph);
  }

 private:
  void substitute(Block* block) {
    const auto size_of = [&](absl::string_view name) {
      const auto bound = sizes_.find(*symbols_.emplace(name).first);
      return bound == sizes_.end() ? Dim::symbol(name) : bound->second;
    };
    for (Value* value : block->arguments()) value->set_type(value->type().substitute(size_of));
    for (Op* op : block->ops()) {
      for (Block* inner : op->blocks()) substitute(inner);
      for (Value* value : op->results()) value->set_type(value->type().substitute(size_of));
    }
  }

  absl::Status infer(Block* block) {
    for (Op* op = block->front(); op;) {
      if (const auto taken = isa<If>(op) ? known_condition(op, 0) : std::nullopt) {
        op = replace_by_block(op, op->block(*taken ? If::kThen : If::kElse));
        continue;
      }
      for (Block* inner : op->blocks()) COCO_RETURN_IF_ERROR(infer(inner));
      if (const absl::Status status = refine_types(op, cache_); !status.ok())
        return error_at(op, status);
      op = op->next();
    }
    return absl::OkStatus();
  }

  // Returns the op that then stands there, if any.
  static Op* replace_by_block(Op* op, Block* block) {
    while (Op* last = block->back()) op->parent()->move_after(op, last);
    for (Value* result : op->results())
      result->replace_all_uses_with(block->output(result->index()));
    Op* next = op->next();
    op->manager().erase(op);
    return next;
  }

  const std::map<std::string, Dim>& sizes_;
  std::set<std::string> symbols_;
  SignatureCache cache_;
};

}  // namespace

absl::StatusOr<std::map<std::string, Dim>> given_dims(Invocation& invocation) {
  std::map<std::string, Dim> sizes;
  for (const std::string& binding : invocation.values("dim")) {
    const size_t equals = binding.rfind('=');
    int64_t size = 0;
    if (equals == std::string::npos || !absl::SimpleAtoi(binding.substr(equals + 1), &size) ||
        size < 0) {
      return invocation.misuse("--dim is ", quote(binding),
                               ", expected a name and a size, as in N=8");
    }
    sizes[binding.substr(0, equals)] = size;
  }
  return sizes;
}

}  // namespace coco::internal

absl::Status coco::bind_dims(Invocation& invocation, Graph& graph) {
  COCO_ASSIGN_OR_RETURN(const auto sizes, internal::given_dims(invocation));
  if (sizes.empty()) return absl::OkStatus();
  absl::Status status = bind_symbols(graph, sizes);
  bool has_if = false;
  walk(graph.body(), [&](const Op* op) { has_if |= isa<If>(op); });
  return status.ok() || !has_if ? status : internal::PruningBinder(sizes).run(graph);
}
