// The memory behind a PtrManager.
#ifndef COCO_CORE_INTERNAL_MEMORY_SLAB_POOL_H_
#define COCO_CORE_INTERNAL_MEMORY_SLAB_POOL_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>

#include "absl/base/attributes.h"
#include "absl/base/config.h"
#include "absl/base/optimization.h"
#include "coco/core/internal/memory/range.h"

#ifdef ABSL_HAVE_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#define COCO_INTERNAL_POISON ASAN_POISON_MEMORY_REGION
#define COCO_INTERNAL_UNPOISON ASAN_UNPOISON_MEMORY_REGION
#else
#define COCO_INTERNAL_POISON(address, size) ((void)(address), (void)(size))
#define COCO_INTERNAL_UNPOISON COCO_INTERNAL_POISON
#endif

namespace coco::internal {

// Stands just before each object. It outlives the object, and is never poisoned.
struct Slot {
  static constexpr uint32_t kMaxId = (1U << 28) - 1;

  static Slot& of(const void* object) { return static_cast<Slot*>(const_cast<void*>(object))[-1]; }
  void* object() { return this + 1; }
  bool is_live() const { return (generation & 1) != 0; }

  uint32_t generation;  // Rises at each allocation and each release.
  uint32_t size_class : 4;
  uint32_t id : 28;  // Dense, in order of first use.
};

// Slots of all sizes are cut in turn from one run of slabs, so objects made together lie together.
// The first slab is inside the pool, so a few objects cost no allocation. A freed slot waits on its
// size class's list. Slabs are freed only with the pool, so a stale pointer still points at a slot.
class SlabPool {
 public:
  static constexpr size_t kSizeClasses = 16;
  static constexpr size_t kSizeStep = 24;  // One PtrLink source.
  static constexpr size_t kAlignment = 8;

  // Size class c holds objects of `smallest + c * kSizeStep` bytes.
  explicit SlabPool(size_t smallest) : smallest_(smallest) {}
  SlabPool(const SlabPool&) = delete;
  SlabPool& operator=(const SlabPool&) = delete;
  ~SlabPool() {
    COCO_INTERNAL_UNPOISON(first_bytes_, sizeof first_bytes_);
    if (first_slab_.next) free_slabs();
  }

  size_t live() const { return live_; }
  size_t slots() const { return slots_; }

  void* allocate(size_t size_class, size_t bytes) {
    ++live_;
    void* object = free_[size_class];
    if (!object) return cut(size_class, bytes);
    COCO_INTERNAL_UNPOISON(object, bytes);
    std::memcpy(&free_[size_class], object, sizeof(void*));
    ++Slot::of(object).generation;
    return object;
  }

  ABSL_ATTRIBUTE_ALWAYS_INLINE void free(void* object, size_t size_class) {
    --live_;
    // A slot whose generation wraps is retired, so that an old handle can never match again.
    if (ABSL_PREDICT_TRUE(++Slot::of(object).generation != 0)) {
      std::memcpy(object, &free_[size_class], sizeof(void*));
      free_[size_class] = object;
    }
    COCO_INTERNAL_POISON(object, bytes_of(size_class));
  }

 private:
  struct Slab {
    Slab* next;
    char* begin;
    char* end;  // Of its slots. The last slab's is cursor_ instead.
  };

 public:
  // Walks the live objects in order of slot id. Objects may be freed and allocated meanwhile.
  template <class T>
  struct Position {
    T* get() const { return static_cast<T*>(slot->object()); }
    void advance() {
      do pool->step(slab, slot);
      while (slot && !slot->is_live());
    }
    bool operator==(const Position& other) const { return slot == other.slot; }

    const SlabPool* pool;
    const Slab* slab;
    Slot* slot;
  };

  template <class T>
  Range<Position<T>> objects() const {
    if (live_ == 0) return {{}, {}};
    // The first object may have been too large for the first slab.
    const Slab* slab = first_slab_.end == first_slab_.begin ? first_slab_.next : &first_slab_;
    Position<T> first{this, slab, reinterpret_cast<Slot*>(slab->begin)};
    if (!first.slot->is_live()) first.advance();
    return {first, {}};
  }

 private:
  size_t bytes_of(size_t size_class) const { return smallest_ + size_class * kSizeStep; }

  void* cut(size_t size_class, size_t bytes) {
    const size_t stride = sizeof(Slot) + bytes;
    if (ABSL_PREDICT_FALSE(static_cast<size_t>(limit_ - cursor_) < stride)) add_slab();
    auto* slot = new (cursor_) Slot{1, static_cast<uint32_t>(size_class) & 15U,  //
                                    static_cast<uint32_t>(slots_++) & Slot::kMaxId};
    cursor_ += stride;
    return slot->object();
  }

  void step(const Slab*& slab, Slot*& slot) const {
    char* next = static_cast<char*>(slot->object()) + bytes_of(slot->size_class);
    if (next == (slab->next ? slab->end : cursor_)) {
      slab = slab->next;
      next = slab ? slab->begin : nullptr;
    }
    slot = reinterpret_cast<Slot*>(next);
  }

  void add_slab();
  void free_slabs();

  std::array<void*, kSizeClasses> free_{};
  size_t live_ = 0;
  size_t slots_ = 0;
  char* cursor_ = first_bytes_;
  char* limit_ = first_bytes_ + sizeof first_bytes_;
  Slab* last_slab_ = &first_slab_;
  size_t smallest_;
  Slab first_slab_{nullptr, first_bytes_, nullptr};
  alignas(kAlignment) char first_bytes_[208];
};

// A number that no other call returns, and never 0.
uint64_t next_nonce();

}  // namespace coco::internal

#endif  // COCO_CORE_INTERNAL_MEMORY_SLAB_POOL_H_
