#include "coco/core/slab_pool.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "coco/core/check.h"

namespace coco::internal {

void SlabPool::add_slab() {
  // Small enough for malloc to serve from its own heap, and to keep warm between graphs.
  constexpr size_t kLargestSlab = 64 << 10;
  COCO_CHECK(slots_ + kLargestSlab <= Slot::kMaxId, "PtrManager::take",
             "a manager holds at most 268 million objects");
  const size_t room_for_any_slot = sizeof(Slab) + sizeof(Slot) + bytes_of(kSizeClasses - 1);
  const size_t doubled = last_slab_ ? 2 * (limit_ - reinterpret_cast<char*>(last_slab_)) : 0;
  const size_t bytes = std::max(room_for_any_slot, std::min(doubled, kLargestSlab));

  char* memory = static_cast<char*>(::operator new(bytes));
  Slab* slab = new (memory) Slab{nullptr, nullptr};
  if (last_slab_) {
    *last_slab_ = {slab, cursor_};
  } else {
    first_slab_ = slab;
  }
  last_slab_ = slab;
  cursor_ = slab->begin();
  limit_ = memory + bytes;
}

void SlabPool::free_slabs() {
  for (Slab* slab = first_slab_; slab;) ::operator delete(std::exchange(slab, slab->next));
}

uint64_t next_nonce() {
  static std::atomic<uint64_t> last{0};
  return last.fetch_add(1, std::memory_order_relaxed) + 1;
}

}  // namespace coco::internal
