// A one-word shared pointer to an immutable object.
#ifndef COCO_CORE_INTERNAL_MEMORY_REF_H_
#define COCO_CORE_INTERNAL_MEMORY_REF_H_

#include <atomic>
#include <cstddef>
#include <utility>

#include "absl/base/optimization.h"

namespace coco::internal {

class RefCounted {
 public:
  RefCounted() = default;
  RefCounted(const RefCounted&) = delete;
  RefCounted& operator=(const RefCounted&) = delete;
  virtual ~RefCounted() = default;

  void retain() const { count_.fetch_add(1, std::memory_order_relaxed); }
  bool has_one_holder() const { return count_.load(std::memory_order_acquire) == 1; }
  [[gnu::noinline]] void release() const {
    // The only holder needs no atomic write.
    if (count_.load(std::memory_order_acquire) == 1 ||
        count_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
      delete this;
    }
  }

 private:
  mutable std::atomic<size_t> count_{0};
};

// Unlike std::shared_ptr, it can be made again from a raw pointer, and T may be incomplete
// wherever the pointer is only copied or destroyed.
template <class T>
class Ref {
 public:
  Ref() = default;
  explicit Ref(const T* object) : object_(object) { retain(); }
  Ref(const Ref& other) : object_(other.object_) { retain(); }
  Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_) object_->release();
  }

  const T* get() const { return static_cast<const T*>(object_); }
  const T* operator->() const { return get(); }
  const T& operator*() const { return *get(); }
  explicit operator bool() const { return object_ != nullptr; }

 private:
  void retain() const {
    if (object_) object_->retain();
  }

  const RefCounted* object_ = nullptr;
};

}  // namespace coco::internal

#endif  // COCO_CORE_INTERNAL_MEMORY_REF_H_
