#include "coco/ir/ops/slicing.h"

#include <utility>
#include <vector>

#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/cpu/internal/loops/rearrange.h"

namespace coco::internal {

template <>
absl::Status cpu_kernel<Slice>(KernelContext& context) {
  COCO_ASSIGN_OR_RETURN(const Integers starts, integers_in(context, Slice::kStarts));
  COCO_ASSIGN_OR_RETURN(const Integers axes, integers_in(context, Slice::kAxes));
  COCO_ASSIGN_OR_RETURN(const Integers steps, integers_in(context, Slice::kSteps));
  const Sizes shape = context.input(Slice::kX).shape();
  View view(shape);
  view.shape = context.result_shape();
  for (size_t i = 0; i < starts.size(); ++i) {
    const size_t axis = axes.empty() ? i : from_front(axes[i], shape.size());
    if (view.shape[axis] > 0)
      view.offset += slice_start(starts[i], shape[axis]) * view.strides[axis];
    // A step that is never taken may be large enough to overflow.
    if (view.shape[axis] > 1 && !steps.empty()) view.strides[axis] *= steps[i];
  }
  return set_result_from(context, view);
}

template <>
absl::Status cpu_kernel<Split>(KernelContext& context) {
  const Tensor& x = context.input(Split::kX);
  const int64_t axis = context.attributes<Split>().axis;
  Strides sizes(context.num_results());
  for (size_t i = 0; i < sizes.size(); ++i) {
    sizes[i] = context.result_shape(i)[from_front(axis, x.rank())];
  }
  COCO_ASSIGN_OR_RETURN(std::vector<Tensor> pieces, cut(context, x, axis, sizes));
  for (size_t i = 0; i < pieces.size(); ++i) context.set_result(i, std::move(pieces[i]));
  return absl::OkStatus();
}

}  // namespace coco::internal
