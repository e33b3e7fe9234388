#ifndef COCO_CORE_HANDLE_H_
#define COCO_CORE_HANDLE_H_

#include <cstdint>
#include <type_traits>
#include <utility>

namespace coco {

class OpManager;

// A weak reference to an object of a PtrManager, resolved by that manager's get(). It may outlive
// both: it resolves to null once the object is gone, and in every other manager.
template <class T>
class Handle {
 public:
  Handle() = default;
  template <class Derived, class = std::enable_if_t<std::is_convertible_v<Derived*, T*>>>
  Handle(const Handle<Derived>& other)  // NOLINT(google-explicit-constructor)
      : object_(other.object_), nonce_(other.nonce_), generation_(other.generation_) {}

  friend bool operator==(const Handle& a, const Handle& b) {
    return a.object_ == b.object_ && a.nonce_ == b.nonce_ && a.generation_ == b.generation_;
  }
  friend bool operator!=(const Handle& a, const Handle& b) { return !(a == b); }
  template <class State>
  friend State AbslHashValue(State state, const Handle& handle) {  // NOLINT(*-identifier-naming)
    return State::combine(std::move(state), handle.object_, handle.generation_);
  }

 private:
  template <class>
  friend class Handle;
  template <class>
  friend class PtrManager;
  friend class OpManager;

  Handle(T* object, uint64_t nonce, uint32_t generation)
      : object_(object), nonce_(nonce), generation_(generation) {}

  T* object_ = nullptr;
  uint64_t nonce_ = 0;
  uint32_t generation_ = 0;
};

}  // namespace coco

#endif  // COCO_CORE_HANDLE_H_
