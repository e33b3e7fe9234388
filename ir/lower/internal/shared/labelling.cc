#include "coco/ir/lower/internal/shared/labelling.h"

#include <algorithm>
#include <limits>

namespace coco::lowering {

Labelling::Labelling(size_t items)
    : items_(items), first_edge_(items, kNone), true_(add_node()), false_(add_node()) {}

Labelling::Node Labelling::add_node() {
  first_edge_.push_back(kNone);
  return static_cast<Node>(first_edge_.size() - 1);
}

void Labelling::connect(Node from, Node to, int64_t room) {
  edges_.push_back({to, first_edge_[from], room});
  first_edge_[from] = static_cast<EdgeId>(edges_.size() - 1);
  edges_.push_back({from, first_edge_[to], 0});
  first_edge_[to] = static_cast<EdgeId>(edges_.size() - 1);
}

// An edge is cut if it runs from a true node to a false one.
void Labelling::pay_if_any(absl::Span<const Item> items, bool label, int64_t cost) {
  constexpr int64_t kNeverCut = std::numeric_limits<int64_t>::max() / 2;
  if (items.empty() || cost == 0) return;
  const Node any = items.size() == 1 ? items[0] : add_node();
  connect(label ? any : true_, label ? false_ : any, cost);
  if (items.size() == 1) return;
  for (const Item item : items) connect(label ? item : any, label ? any : item, kNeverCut);
}

std::vector<uint32_t> Labelling::distances(Node start, bool backwards) const {
  std::vector<uint32_t> distance(first_edge_.size(), kNone);
  std::vector<Node> queue = {start};
  distance[start] = 0;
  for (size_t i = 0; i < queue.size(); ++i) {
    for (EdgeId id = first_edge_[queue[i]]; id != kNone; id = edges_[id].next) {
      const Node to = edges_[id].to;
      if (distance[to] != kNone || edges_[backwards ? id ^ 1 : id].room == 0) continue;
      distance[to] = distance[queue[i]] + 1;
      queue.push_back(to);
    }
  }
  return distance;
}

// A phase of Dinic's algorithm. `distance` is to the false node, so paths of every length from the
// true one are filled at once.
void Labelling::fill_shortest_paths(const std::vector<uint32_t>& distance, int64_t& steps_left) {
  std::vector<EdgeId> next_edge = first_edge_;
  std::vector<EdgeId> path;
  const auto has_less_room = [&](EdgeId a, EdgeId b) { return edges_[a].room < edges_[b].room; };
  while (--steps_left > 0) {
    const Node node = path.empty() ? true_ : edges_[path.back()].to;
    if (node == false_) {
      const auto narrowest = std::min_element(path.begin(), path.end(), has_less_room);
      const int64_t flow = edges_[*narrowest].room;
      for (const EdgeId id : path) {
        edges_[id].room -= flow;
        edges_[id ^ 1].room += flow;
      }
      steps_left -= static_cast<int64_t>(path.size());
      path.erase(narrowest, path.end());
      continue;
    }
    EdgeId& id = next_edge[node];
    if (id == kNone) {
      if (path.empty()) return;
      path.pop_back();
      continue;
    }
    const Node to = edges_[id].to;
    const bool leads_on = to == false_ || (to != true_ && next_edge[to] != kNone);
    if (edges_[id].room > 0 && leads_on &&
        (node == true_ ? distance[to] != kNone : distance[to] == distance[node] - 1)) {
      path.push_back(id);
    } else {
      id = edges_[id].next;
    }
  }
}

std::vector<std::optional<bool>> Labelling::solve() && {
  const auto size = static_cast<int64_t>(edges_.size() + first_edge_.size());
  int64_t steps_left = 64 * size + (1 << 24);
  std::vector<uint32_t> to_false = distances(false_, /*backwards=*/true);
  while (to_false[true_] != kNone && (steps_left -= size) > 0) {
    fill_shortest_paths(to_false, steps_left);
    to_false = distances(false_, /*backwards=*/true);
  }
  const std::vector<uint32_t> from_true = distances(true_, /*backwards=*/false);
  std::vector<std::optional<bool>> labels(items_);
  for (size_t item = 0; item < items_; ++item) {
    if (from_true[item] != kNone || to_false[item] != kNone)
      labels[item] = from_true[item] != kNone;
  }
  return labels;
}

}  // namespace coco::lowering
