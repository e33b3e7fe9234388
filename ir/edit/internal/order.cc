#include "coco/ir/edit/order.h"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/reads.h"
#include "coco/ir/graph/side_table.h"

namespace coco {

absl::Status sort_block(Block* block) {
  COCO_CHECK(block, "sort_block", "the block is null");
  enum class State : uint8_t { kNew, kOpen, kPlaced };
  struct Node {
    std::vector<Op*> needs;  // Those still to look at, with the first last.
    State state = State::kNew;
  };
  OpMap<Node> nodes(block->manager());
  Op* last_effect = nullptr;
  for (Op* op : block->ops()) {
    std::vector<Op*>& needs = nodes[op].needs;
    if (!is_free_of_effects(op)) {
      if (Op* earlier = std::exchange(last_effect, op)) needs.push_back(earlier);
    }
    for (Value* value : values_read_by(op)) {
      if (value->producer() && value->block() == block) needs.push_back(value->producer());
    }
    std::reverse(needs.begin(), needs.end());
  }

  std::vector<Op*> sorted;
  std::vector<Op*> path;
  for (Op* root : block->ops()) {
    if (nodes[root].state == State::kNew) path.push_back(root);
    while (!path.empty()) {
      Node& node = nodes[path.back()];
      node.state = node.needs.empty() ? State::kPlaced : State::kOpen;
      if (node.needs.empty()) {
        sorted.push_back(path.back());
        path.pop_back();
        continue;
      }
      Op* needed = node.needs.back();
      node.needs.pop_back();
      if (nodes[needed].state == State::kOpen)
        return error_at(path.back(),
                        error("it must follow ", describe(needed), ", which must follow it"));
      if (nodes[needed].state == State::kNew) path.push_back(needed);
    }
  }
  // Only ops that are out of place move, so a walk over a sorted block is not disturbed.
  Op* unplaced = block->front();
  for (Op* op : sorted) {
    if (op == unplaced) {
      unplaced = op->next();
    } else {
      block->move_before(unplaced, op);
    }
  }
  return absl::OkStatus();
}

}  // namespace coco
