#include "coco/ir/edit/sort.h"

#include <vector>

#include "coco/ir/edit/internal/reordering.h"
#include "coco/ir/graph/describe.h"

namespace coco {

absl::Status sort_topologically(Block* block) {
  COCO_CHECK(block, "sort_topologically", "the block is null");
  std::vector<Op*> ops;
  for (Op* op : block->ops()) ops.push_back(op);
  const auto cycle = internal::reorder(ops);
  if (!cycle) return absl::OkStatus();
  return error_at(cycle->op,
                  error("it must follow ", describe(cycle->needed), ", which must follow it"));
}

}  // namespace coco
