// Moving elements by their size alone, at any alignment. Steps and strides count elements.
#ifndef COCO_IR_CPU_INTERNAL_LOOPS_STRIDED_COPY_H_
#define COCO_IR_CPU_INTERNAL_LOOPS_STRIDED_COPY_H_

#include <cstddef>
#include <cstdint>

#include "absl/status/statusor.h"
#include "coco/ir/cpu/internal/loops/strides.h"

namespace coco::internal {

// In bytes. Unimplemented for strings, and for elements narrower than a byte.
absl::StatusOr<int64_t> element_size(DType dtype);

// A step may be negative, and a `from_step` of 0 fills.
void copy_run(int64_t element_size, int64_t count, const void* from, int64_t from_step, void* to,
              int64_t to_step = 1);

// Copies an array of that shape from one layout to another.
void copy_strided(int64_t element_size, Sizes shape, const void* from, const Strides& from_strides,
                  void* to, const Strides& to_strides);

}  // namespace coco::internal

#endif  // COCO_IR_CPU_INTERNAL_LOOPS_STRIDED_COPY_H_
