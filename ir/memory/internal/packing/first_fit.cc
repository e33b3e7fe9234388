#include "coco/ir/memory/internal/packing/first_fit.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <numeric>
#include <tuple>

namespace coco::memory {
namespace {

// Ranges of bytes. Those that touch are merged.
class ByteRanges {
 public:
  void add(int64_t from, int64_t to) {
    auto range = ends_.upper_bound(from);
    if (range == ends_.begin() || std::prev(range)->second < from) {
      range = ends_.emplace_hint(range, from, to);
    } else {
      --range;
    }
    for (auto next = std::next(range); next != ends_.end() && next->first <= to;
         next = ends_.erase(next))
      to = std::max(to, next->second);
    range->second = std::max(range->second, to);
  }

  // The end of the last range that starts below `limit`, or 0.
  int64_t top_below(int64_t limit) const {
    const auto above = ends_.lower_bound(limit);
    return above == ends_.begin() ? 0 : std::prev(above)->second;
  }

 private:
  std::map<int64_t, int64_t> ends_;  // By start.
};

// Which bytes are taken when: a segment tree over the sections.
class Occupancy {
 public:
  explicit Occupancy(size_t sections) {
    while (leaves_ < sections) leaves_ *= 2;
    nodes_.resize(2 * leaves_);
  }

  void take(const BufferRequest& buffer, int64_t offset) {
    for_each_node(buffer, [&](Node& node, bool is_inside) {
      (is_inside ? node.throughout : node.starting).add(offset, offset + buffer.size);
    });
  }

  // Nothing once it has run out of steps.
  std::optional<int64_t> lowest_gap(const BufferRequest& buffer, int64_t& steps_left) {
    taken_.clear();
    for_each_node(buffer, [&](const Node& node, bool is_inside) {
      taken_.push_back(is_inside ? &node.starting : &node.throughout);
    });
    for (int64_t offset = 0; --steps_left >= 0;) {
      const int64_t tried = offset;
      for (const ByteRanges* ranges : taken_)
        offset =
            std::max(offset, align_up(ranges->top_below(offset + buffer.size), buffer.alignment));
      if (offset == tried) return offset;
    }
    return std::nullopt;
  }

 private:
  // Two buffers meet in time if, and only if, one starts in a node that is part of the other's
  // life.
  struct Node {
    ByteRanges throughout;  // Of the buffers whose lives it is part of.
    ByteRanges starting;    // Of those that start in it.
  };

  // Visits the nodes that make up the buffer's life, and then those that hold its start.
  template <class Visit>
  void for_each_node(const BufferRequest& buffer, Visit visit) {
    const size_t first = leaves_ + buffer.start;
    for (size_t left = first, right = leaves_ + buffer.end; left < right; left /= 2, right /= 2) {
      if (left % 2 == 1) visit(nodes_[left++], true);
      if (right % 2 == 1) visit(nodes_[--right], true);
    }
    for (size_t node = first; node > 0; node /= 2) visit(nodes_[node], false);
  }

  size_t leaves_ = 1;
  std::vector<Node> nodes_;
  std::vector<const ByteRanges*> taken_;
};

}  // namespace

std::optional<std::vector<int64_t>> first_fit(const Sections& sections) {
  const std::vector<BufferRequest>& buffers = sections.buffers;
  const auto rank = [&](size_t i) {
    return std::tuple(!buffers[i].fixed_offset, -buffers[i].size, buffers[i].start, i);
  };
  std::vector<size_t> order(buffers.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](size_t a, size_t b) { return rank(a) < rank(b); });

  int64_t steps_left = 200'000 + 6 * static_cast<int64_t>(buffers.size());
  Occupancy occupancy(sections.size());
  std::vector<int64_t> offsets(buffers.size());
  for (const size_t i : order) {
    const BufferRequest& buffer = buffers[i];
    const std::optional<int64_t> offset =
        buffer.fixed_offset ? buffer.fixed_offset : occupancy.lowest_gap(buffer, steps_left);
    if (!offset) return std::nullopt;
    occupancy.take(buffer, offsets[i] = *offset);
  }
  return offsets;
}

}  // namespace coco::memory
