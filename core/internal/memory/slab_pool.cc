#include "coco/core/internal/memory/slab_pool.h"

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
  const size_t doubled = 2 * (sizeof(Slab) + limit_ - last_slab_->begin);
  const size_t bytes = std::max(room_for_any_slot, std::min(doubled, kLargestSlab));

  char* memory = static_cast<char*>(::operator new(bytes));
  last_slab_->end = cursor_;
  last_slab_ = last_slab_->next = new (memory) Slab{nullptr, memory + sizeof(Slab), nullptr};
  cursor_ = last_slab_->begin;
  limit_ = memory + bytes;
}

void SlabPool::free_slabs() {
  for (Slab* slab = first_slab_.next; slab;) ::operator delete(std::exchange(slab, slab->next));
}

uint64_t next_nonce() {
  // Each thread takes a run of numbers at a time, so threads seldom touch the shared counter.
  constexpr uint64_t kRun = 1 << 16;
  static std::atomic<uint64_t> taken{0};
  thread_local uint64_t last = 0;
  if (last % kRun == 0) last = taken.fetch_add(kRun, std::memory_order_relaxed);
  return ++last;
}

}  // namespace coco::internal
