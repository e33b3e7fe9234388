#include "coco/ir/ops/image.h"

#include <algorithm>

#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/cpu/internal/loops/rearrange.h"
#include "coco/ir/cpu/internal/loops/scalar_arithmetic.h"
#include "coco/ir/cpu/internal/loops/strided_copy.h"
#include "coco/ir/cpu/internal/loops/widening.h"
#include "coco/ir/ops/window.h"

namespace coco::internal {

template <>
absl::Status cpu_kernel<Col2Im>(KernelContext& context) {
  const auto& attributes = context.attributes<Col2Im>();
  const auto shape = context.result_shape();
  const size_t rank = shape.size() - 2;
  const Integers stride = *per_axis("stride", attributes.stride, rank, 1);
  const Integers dilation = *per_axis("dilation", attributes.dilation, rank, 1);
  const Integers padding = *per_axis("padding", attributes.padding, 2 * rank, 0);
  // Those of the columns, seen as [N * C, taps..., positions...].
  COCO_ASSIGN_OR_RETURN(Integers sizes, integers_in(context, Col2Im::kWindow));
  for (size_t axis = 0; axis < rank; ++axis) {
    sizes.push_back(
        Sliding(stride, dilation, padding).positions(axis, shape[2 + axis], sizes[axis])->value());
  }
  sizes.insert(sizes.begin(), shape[0] * shape[1]);
  return compute_widened<kNumberTypes>(context, [&](auto arrays) {
    std::fill_n(arrays.result, num_elements(shape), 0);
    const auto* x = arrays.input(Col2Im::kColumns);
    for_each_index(sizes, [&](Sizes at) {
      const auto element = *x++;
      int64_t offset = at[0];
      for (size_t axis = 0; axis < rank; ++axis) {
        const int64_t index =
            at[1 + rank + axis] * stride[axis] - padding[axis] + at[1 + axis] * dilation[axis];
        if (index < 0 || index >= shape[2 + axis]) return;
        offset = offset * shape[2 + axis] + index;
      }
      arrays.result[offset] = wrapping_add(arrays.result[offset], element);
    });
  });
}

template <>
absl::Status cpu_kernel<MaxUnpool>(KernelContext& context) {
  const Tensor& x = context.input(MaxUnpool::kX);
  const int64_t count = num_elements(context.result_shape());
  COCO_ASSIGN_OR_RETURN(const int64_t size, element_size(x.dtype()));
  COCO_ASSIGN_OR_RETURN(void* result, context.allocate());
  std::fill_n(static_cast<char*>(result), count * size, 0);
  int64_t taken = 0;
  for (const int64_t index : context.input(MaxUnpool::kIndices).values<int64_t>()) {
    if (index < 0 || index >= count)
      return error("an index is ", index, ", expected 0 to ", count - 1);
    x.bytes().copy(static_cast<char*>(result) + index * size, size, taken++ * size);
  }
  return absl::OkStatus();
}

template <>
absl::Status cpu_kernel<CenterCropPad>(KernelContext& context) {
  const Tensor& x = context.input(CenterCropPad::kX);
  const auto shape = context.result_shape();
  COCO_ASSIGN_OR_RETURN(const int64_t size, element_size(x.dtype()));
  COCO_ASSIGN_OR_RETURN(void* result, context.allocate());
  std::fill_n(static_cast<char*>(result), num_elements(shape) * size, 0);
  View from(x.shape());
  View to(shape);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const int64_t shared = std::min(from.shape[axis], to.shape[axis]);
    for (View* view : {&from, &to}) {
      view->offset += (view->shape[axis] - shared) / 2 * view->strides[axis];
      view->shape[axis] = shared;
    }
  }
  if (num_elements(to.shape) == 0) return absl::OkStatus();
  copy_strided(size, to.shape, &x.bytes()[from.offset * size], from.strides,
               static_cast<char*>(result) + to.offset * size, to.strides);
  return absl::OkStatus();
}

}  // namespace coco::internal
