#include "coco/ir/edit/internal/reordering.h"

#include <cstdint>
#include <deque>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "coco/ir/graph/op_manager.h"
#include "coco/ir/graph/reads.h"

namespace coco::internal {
namespace {

// A depth-first search that places a node once all that it needs are placed.
class Schedule {
 public:
  Schedule(absl::Span<Op* const> stretch, absl::Span<const std::vector<Op*>> groups) {
    for (const std::vector<Op*>& group : groups) add_node(group);
    for (Op* const& op : stretch) {
      if (!node_of_.contains(op)) add_node({&op, 1});
    }
    Op* last_effect = nullptr;
    for (Op* op : stretch) {
      if (!is_free_of_effects(op)) add_need(op, std::exchange(last_effect, op));
      for (Value* value : values_read_by(op)) add_need(op, value->producer());
    }
  }

  std::optional<Dependence> place(const Op* op) {
    if (Node* root = node_of_.at(op); root->state == State::kNew) open(root);
    while (!path_.empty()) {
      Node* node = path_.back();
      if (node->needs_seen == node->needs.size()) {
        node->state = State::kPlaced;
        order_.insert(order_.end(), node->ops.begin(), node->ops.end());
        path_.pop_back();
        continue;
      }
      Node* needed = node_of_.at(node->needs[node->needs_seen++].needed);
      if (needed->state == State::kOpen) return step_of_cycle_from(needed);
      if (needed->state == State::kNew) open(needed);
    }
    return std::nullopt;
  }

  const std::vector<Op*>& order() const { return order_; }

 private:
  enum class State : uint8_t { kNew, kOpen, kPlaced };
  // A group, or an op that is in none.
  struct Node {
    absl::Span<Op* const> ops;
    absl::InlinedVector<Dependence, 2> needs{};
    size_t needs_seen = 0;
    State state = State::kNew;
  };

  void add_node(absl::Span<Op* const> ops) {
    Node* node = &nodes_.emplace_back(Node{ops});
    for (const Op* op : ops) node_of_[op] = node;
  }
  void add_need(Op* op, Op* needed) {
    Node* node = node_of_.at(op);
    const auto other = node_of_.find(needed);
    if (other != node_of_.end() && (other->second != node || needed == op))
      node->needs.push_back({op, needed});
  }
  void open(Node* node) {
    node->state = State::kOpen;
    path_.push_back(node);
  }
  Dependence step_of_cycle_from(const Node* start) const {
    auto node = path_.rbegin();
    while (*node != start && (*node)->ops.size() == 1) ++node;
    return (*node)->needs[(*node)->needs_seen - 1];
  }

  std::deque<Node> nodes_;
  absl::flat_hash_map<const Op*, Node*> node_of_;
  std::vector<Node*> path_;
  std::vector<Op*> order_;
};

}  // namespace

std::optional<Dependence> reorder(absl::Span<Op* const> stretch,
                                  absl::Span<const std::vector<Op*>> groups) {
  if (stretch.empty()) return std::nullopt;
  Schedule schedule(stretch, groups);
  for (const Op* op : stretch) {
    if (const std::optional<Dependence> cycle = schedule.place(op)) return cycle;
  }
  // Only ops that are out of place move, so a walk over a sorted block is not disturbed.
  Op* unplaced = stretch.front();
  for (Op* op : schedule.order()) {
    if (op == unplaced) {
      unplaced = op->next();
    } else {
      op->parent()->move_before(unplaced, op);
    }
  }
  return std::nullopt;
}

}  // namespace coco::internal
