#include "coco/ir/graph/dead_ops.h"

#include <utility>

#include "coco/ir/graph/internal/structure/access.h"

namespace coco {

// From the back, so that erasing an op frees those that it read before they are looked at.
size_t erase_dead_ops(Block* block) {
  COCO_CHECK(block, "erase_dead_ops", "the block is null");
  OpManager& ops = block->manager();
  size_t erased = 0;
  for (Op* next = block->back(); next;) {
    Op* op = std::exchange(next, internal::ParentLink::prev(next));
    const bool is_simple = internal::Access::is_compact(op);
    if (is_simple ? !op->result()->has_uses() && op->kind().has(kPure)
                  : !op->has_uses() && is_free_of_effects(op)) {
      ops.erase(op);
      ++erased;
    } else if (!is_simple) {
      for (Block* inner : op->blocks()) erased += erase_dead_ops(inner);
    }
  }
  return erased;
}

}  // namespace coco
