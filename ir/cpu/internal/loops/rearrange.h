// Results that are made by copying elements.
#ifndef COCO_IR_CPU_INTERNAL_LOOPS_REARRANGE_H_
#define COCO_IR_CPU_INTERNAL_LOOPS_REARRANGE_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "coco/ir/cpu/internal/loops/strides.h"
#include "coco/ir/exec/kernel.h"

namespace coco::internal {

using Integers = std::vector<int64_t>;

// The elements of a short input of integers, as i64. Empty if it is absent.
absl::StatusOr<Integers> integers_in(const KernelContext& context, size_t index);

// Some of a tensor's elements, seen as an array with any strides.
struct View {
  explicit View(Sizes dense_shape)
      : shape(dense_shape.begin(), dense_shape.end()), strides(dense_strides(dense_shape)) {}

  // Axis i of the result is axis order[i] of this, which may count from the end.
  View transposed(Sizes order) const;

  Strides shape;
  Strides strides;
  int64_t offset = 0;
};

// Makes the first result from a view of the first input, in row-major order.
absl::Status set_result_from(KernelContext& context, const View& view);

// Cuts `x` along `axis` into pieces of `sizes`, which add up to it.
absl::StatusOr<std::vector<Tensor>> cut(const KernelContext& context, const Tensor& x, int64_t axis,
                                        Sizes sizes);
// Makes the first result, of `shape`, from `parts` that fill it along `axis`.
absl::Status set_result_joined(KernelContext& context, absl::Span<const Tensor> parts, int64_t axis,
                               Sizes shape);

}  // namespace coco::internal

#endif  // COCO_IR_CPU_INTERNAL_LOOPS_REARRANGE_H_
