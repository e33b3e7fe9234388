#include "coco/ir/ops/reshape.h"

#include <utility>

#include "coco/ir/cpu/kernel.h"

namespace coco::internal {
namespace {

// The result shares the first input's buffer.
absl::Status view(KernelContext& context) {
  COCO_ASSIGN_OR_RETURN(Tensor result, context.input(0).reshape(context.result_shape()));
  context.set_result(0, std::move(result));
  return absl::OkStatus();
}

}  // namespace

template <>
absl::Status cpu_kernel<Reshape>(KernelContext& context) {
  return view(context);
}

template <>
absl::Status cpu_kernel<Flatten>(KernelContext& context) {
  return view(context);
}

}  // namespace coco::internal
