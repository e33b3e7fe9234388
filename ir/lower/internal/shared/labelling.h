// Choosing between two forms for each of many ops, at the least cost.
#ifndef COCO_IR_LOWER_INTERNAL_SHARED_LABELLING_H_
#define COCO_IR_LOWER_INTERNAL_SHARED_LABELLING_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/types/span.h"

namespace coco::lowering {

// Labels each item true or false by a minimum cut. So that it stays linear, it gives up after a
// number of steps for each cost. The labels may then cost more than the least.
class Labelling {
 public:
  using Item = uint32_t;
  explicit Labelling(size_t items);

  // `cost` is paid once if any of `items` has that label. It is below 2^40.
  void pay_if_any(absl::Span<const Item> items, bool label, int64_t cost);

  // Nothing for the items that may all be true or all be false, at the same cost.
  std::vector<std::optional<bool>> solve() &&;

 private:
  using Node = uint32_t;
  using EdgeId = uint32_t;
  static constexpr uint32_t kNone = ~uint32_t{0};

  // Edges come in pairs, so `id ^ 1` is the way back.
  struct Edge {
    Node to;
    EdgeId next;
    int64_t room;
  };

  Node add_node();
  void connect(Node from, Node to, int64_t room);
  // How far each node is from `start` through edges with room, or kNone. Backwards, how far to it.
  std::vector<uint32_t> distances(Node start, bool backwards) const;
  void fill_shortest_paths(const std::vector<uint32_t>& distance, int64_t& steps_left);

  size_t items_;
  std::vector<EdgeId> first_edge_;
  std::vector<Edge> edges_;
  Node true_;
  Node false_;
};

}  // namespace coco::lowering

#endif  // COCO_IR_LOWER_INTERNAL_SHARED_LABELLING_H_
