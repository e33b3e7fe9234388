#include <utility>

#include "coco/ir/passes/parts.h"

namespace coco::internal {
namespace {

// From the back, so that erasing an op frees those that it read before they are looked at.
size_t sweep(Block* block, OpManager& ops) {
  size_t erased = 0;
  for (Op* next = block->back(); next;) {
    Op* op = std::exchange(next, ParentLink::prev(next));
    const bool is_simple = Access::is_compact(op);
    if (is_simple ? !op->result()->has_uses() && op->kind().has(kPure)
                  : !op->has_uses() && is_free_of_effects(op)) {
      ops.erase(op);
      ++erased;
    } else {
      for (Block* inner : op->blocks()) erased += sweep(inner, ops);
    }
  }
  return erased;
}

}  // namespace

absl::Status remove_dead_code(Graph& graph, PassContext& context) {
  context.tally("dead-code").changes += sweep(graph.body(), graph.manager());
  return absl::OkStatus();
}

}  // namespace coco::internal
