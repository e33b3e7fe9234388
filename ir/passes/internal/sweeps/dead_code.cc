#include <utility>

#include "coco/ir/passes/internal/builtin_rules.h"

namespace coco::builtin {
namespace {

// From the back, so that erasing an op frees those that it read before they are looked at.
size_t sweep(Block* block, OpManager& ops) {
  size_t erased = 0;
  for (Op* next = block->back(); next;) {
    Op* op = std::exchange(next, next->prev());
    if (!op->has_uses() && op->kind().has(kPure) &&
        (op->num_blocks() == 0 || is_free_of_effects(op))) {
      ops.erase(op);
      ++erased;
    } else {
      for (Block* inner : op->blocks()) erased += sweep(inner, ops);
    }
  }
  return erased;
}

}  // namespace

// dead-code:
//        y = f(x); unused = g(y); return y
//     => y = f(x); return y
absl::Status remove_dead_code(Graph& graph, PassContext& context) {
  context.tally("dead-code").changes += sweep(graph.body(), graph.manager());
  return absl::OkStatus();
}

}  // namespace coco::builtin
