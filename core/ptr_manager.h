#ifndef COCO_CORE_PTR_MANAGER_H_
#define COCO_CORE_PTR_MANAGER_H_

#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>

#include "coco/core/check.h"
#include "coco/core/handle.h"
#include "coco/core/internal/memory/slab_pool.h"

namespace coco {

// Owns objects of type T, or of types that have T as their first base. Objects never move, and
// steady take and release never call malloc. A derived manager decides who may create and destroy.
//
// Its destructor runs ~T on what is left, and so only frees slabs if T is trivially destructible.
template <class T>
class PtrManager {
  using Pool = internal::SlabPool;
  using Slot = internal::Slot;

 public:
  PtrManager(const PtrManager&) = delete;
  PtrManager& operator=(const PtrManager&) = delete;

  // The number of live objects. O(1).
  size_t size() const { return pool_.live(); }

  // Enumerates the live objects, in an order that depends only on the calls made so far. Objects
  // may be released during the walk. Those taken during it may or may not be visited.
  auto begin() { return pool_.objects<T>().begin(); }
  auto begin() const { return pool_.objects<const T>().begin(); }
  auto end() { return decltype(begin())(); }
  auto end() const { return decltype(begin())(); }

  // The object behind `handle`, or null if it is gone or was never this manager's.
  template <class U>
  U* get(const Handle<U>& handle) {
    const bool live =
        handle.nonce_ == nonce_ && Slot::of(handle.object_).generation == handle.generation_;
    return live ? handle.object_ : nullptr;
  }
  template <class U>
  const U* get(const Handle<U>& handle) const {
    return const_cast<PtrManager*>(this)->get(handle);
  }

 protected:
  PtrManager() : pool_(rounded_size()) {}
  ~PtrManager() {
    if constexpr (!std::is_trivially_destructible_v<T>) {
      for (T* object : *this) object->~T();
    }
  }

  // Makes a U, followed by `kTrailingBytes` that are the caller's to use.
  template <class U = T, size_t kTrailingBytes = 0, class... Arguments>
  U* take(Arguments&&... arguments) {
    static_assert(alignof(U) <= Pool::kAlignment, "managed objects are aligned to 8 bytes");
    static_assert(sizeof(U) + kTrailingBytes <= max_bytes(), "too large for a slot");
    return new (take_bytes(sizeof(U) + kTrailingBytes)) U(std::forward<Arguments>(arguments)...);
  }
  // The same for a size that is known only at run time. The caller constructs the object.
  void* take_bytes(size_t bytes) {
    const size_t size_class = size_class_of(bytes);
    return pool_.allocate(size_class, rounded_size() + size_class * Pool::kSizeStep);
  }

  // Runs the destructor and recycles the slot.
  template <class U>
  void release(U* object) {
    COCO_CHECK(Slot::of(object).is_live(), "PtrManager::release", "the object is already released");
    object->~U();
    pool_.free(object, Slot::of(object).size_class);
  }
  // Recycles the slot of an object of `bytes` bytes that needs no further destruction.
  void release_bytes(void* object, size_t bytes) { pool_.free(object, size_class_of(bytes)); }

  // `object` is live and this manager's.
  template <class U>
  Handle<U> handle(U* object) const {
    return {object, nonce_, Slot::of(object).generation};
  }

  // Tells this manager from every other, including a dead one that had its address.
  uint64_t nonce() const { return nonce_; }
  // Every slot id is below this.
  size_t slots() const { return pool_.slots(); }

  static constexpr size_t max_bytes() {
    return rounded_size() + (Pool::kSizeClasses - 1) * Pool::kSizeStep;
  }

 private:
  static constexpr size_t rounded_size() {
    return (sizeof(T) + Pool::kAlignment - 1) / Pool::kAlignment * Pool::kAlignment;
  }
  static constexpr size_t size_class_of(size_t bytes) {
    return (bytes + Pool::kSizeStep - 1 - rounded_size()) / Pool::kSizeStep;
  }

  Pool pool_;
  uint64_t nonce_ = internal::next_nonce();
};

}  // namespace coco

#endif  // COCO_CORE_PTR_MANAGER_H_
