// Walking over arrays. Offsets and strides count elements.
#ifndef COCO_IR_CPU_INTERNAL_LOOPS_STRIDES_H_
#define COCO_IR_CPU_INTERNAL_LOOPS_STRIDES_H_

#include <cstddef>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "coco/ir/graph/tensor.h"

namespace coco::internal {

using Strides = absl::InlinedVector<int64_t, 4>;

// The product of some of a tensor's sizes, which cannot overflow.
int64_t num_elements(Sizes shape);

// Of a row-major array.
Strides dense_strides(Sizes shape);
// Of a row-major array that is broadcast to `rank` axes: 0 where it is stretched.
Strides broadcast_strides(Sizes shape, size_t rank);

// Calls f(index) for each index into `shape`, in row-major order.
void for_each_index(Sizes shape, absl::FunctionRef<void(Sizes)> f);

// Elements that are consecutive in row-major order, and evenly spaced in each of some arrays.
struct StridedRun {
  int64_t position = 0;  // Of the first, in row-major order.
  int64_t length = 1;
  Strides offsets;  // Of the first, in each array.
  Strides steps;
};

// Covers `shape` in order with runs, which span several axes where every array allows it.
void for_each_run(Sizes shape, absl::Span<const Strides> arrays,
                  absl::FunctionRef<void(const StridedRun&)> f);

// A shape seen as [outer, size, inner], where `size` is that of one axis.
struct AroundAxis {
  // `axis` is in range, and may count from the end.
  AroundAxis(Sizes shape, int64_t axis);

  // Calls f(o, i) for each line along the axis, in row-major order.
  template <class F>
  void for_each_line(F f) const {
    for (int64_t o = 0; o < outer; ++o) {
      for (int64_t i = 0; i < inner; ++i) f(o, i);
    }
  }
  int64_t offset(int64_t o, int64_t along, int64_t i) const {
    return (o * size + along) * inner + i;
  }

  int64_t outer;
  int64_t size;
  int64_t inner;
};

// An axis that a type rule has accepted, counted from the front.
inline size_t from_front(int64_t axis, size_t rank) { return axis < 0 ? axis + rank : axis; }

}  // namespace coco::internal

#endif  // COCO_IR_CPU_INTERNAL_LOOPS_STRIDES_H_
