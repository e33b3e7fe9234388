#include "coco/ir/memory/internal/packing/best_fit.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <utility>

namespace coco::memory {
namespace {

class FreeList {
 public:
  explicit FreeList(int64_t start) { add(start, kMaxBytes); }

  int64_t allocate(const BufferRequest& buffer) {
    auto gap = by_size_.lower_bound({buffer.size, 0});
    if (align_up(gap->second, buffer.alignment) + buffer.size > gap->second + gap->first)
      gap = by_size_.lower_bound({buffer.size + buffer.alignment - 1, 0});
    const auto [from, to] = remove(ends_.find(gap->second));
    const int64_t offset = align_up(from, buffer.alignment);
    add(from, offset);
    add(offset + buffer.size, to);
    return offset;
  }

  void release(int64_t from, int64_t to) {
    if (const auto above = ends_.find(to); above != ends_.end()) to = remove(above).second;
    const auto next = ends_.lower_bound(from);
    if (next != ends_.begin() && std::prev(next)->second == from)
      from = remove(std::prev(next)).first;
    add(from, to);
  }

 private:
  void add(int64_t from, int64_t to) {
    if (from == to) return;
    ends_.emplace(from, to);
    by_size_.emplace(to - from, from);
  }
  std::pair<int64_t, int64_t> remove(std::map<int64_t, int64_t>::iterator gap) {
    const auto [from, to] = *gap;
    by_size_.erase({to - from, from});
    ends_.erase(gap);
    return {from, to};
  }

  std::map<int64_t, int64_t> ends_;                // By start.
  std::set<std::pair<int64_t, int64_t>> by_size_;  // With their starts.
};

}  // namespace

std::vector<int64_t> best_fit(const Sections& sections) {
  const std::vector<BufferRequest>& buffers = sections.buffers;
  std::vector<int64_t> offsets(buffers.size());
  int64_t above_fixed = 0;
  for (const BufferRequest& buffer : buffers) {
    if (buffer.fixed_offset)
      above_fixed = std::max(above_fixed, *buffer.fixed_offset + buffer.size);
  }
  FreeList gaps(above_fixed);
  for (const auto& [time, is_start, index] : sections.events) {
    const BufferRequest& buffer = buffers[index];
    if (is_start)
      offsets[index] = buffer.fixed_offset ? *buffer.fixed_offset : gaps.allocate(buffer);
    if (!is_start && !buffer.fixed_offset)
      gaps.release(offsets[index], offsets[index] + buffer.size);
  }
  return offsets;
}

}  // namespace coco::memory
