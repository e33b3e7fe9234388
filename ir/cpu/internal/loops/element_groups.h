// The groups of elements that an op reduces or normalises together.
#ifndef COCO_IR_CPU_INTERNAL_LOOPS_ELEMENT_GROUPS_H_
#define COCO_IR_CPU_INTERNAL_LOOPS_ELEMENT_GROUPS_H_

#include <bitset>
#include <cstddef>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "coco/ir/cpu/internal/loops/strides.h"

namespace coco::internal {

using AxisSet = std::bitset<kMaxRank>;

// Of axes that a type rule has accepted.
AxisSet axis_set(Sizes axes, size_t rank);
// `first` and every axis after it.
inline AxisSet axes_from(size_t first) { return ~AxisSet() << first; }

// Splits a row-major array into groups, whose elements differ only along some axes.
class Groups {
 public:
  Groups(Sizes shape, AxisSet axes);

  // Calls f(elements) for each group in row-major order, with its elements side by side. Fails
  // if there is no memory to put them so.
  template <class T, class F>
  absl::Status read(const T* array, F f) const {
    return visit(sizeof(T), array, nullptr, [&](const void* elements, void* /*results*/) {
      f(absl::Span<const T>(static_cast<const T*>(elements), size_));
    });
  }
  // As read(), but f(elements, results) also fills in the same group of `result`.
  template <class T, class F>
  absl::Status transform(const T* array, T* result, F f) const {
    return visit(sizeof(T), array, result, [&](const void* elements, void* results) {
      f(absl::Span<const T>(static_cast<const T*>(elements), size_), static_cast<T*>(results));
    });
  }

 private:
  absl::Status visit(int64_t element_size, const void* array, void* result,
                     absl::FunctionRef<void(const void*, void*)> f) const;

  struct Layout {
    Strides shape;
    Strides strides;
  };
  Layout between_;
  Layout within_;
  int64_t size_;
};

}  // namespace coco::internal

#endif  // COCO_IR_CPU_INTERNAL_LOOPS_ELEMENT_GROUPS_H_
