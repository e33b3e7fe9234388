#include "coco/ir/ops/optional.h"

#include "coco/ir/cpu/internal/cpu_kernel.h"

namespace coco::internal {

template <>
absl::Status cpu_kernel<Optional>(KernelContext& context) {
  if (context.has(0)) context.set_result(0, context.datum(0));
  return absl::OkStatus();
}

template <>
absl::Status cpu_kernel<OptionalHasElement>(KernelContext& context) {
  context.set_result(0, Tensor::scalar(context.has(0)));
  return absl::OkStatus();
}

template <>
absl::Status cpu_kernel<OptionalGetElement>(KernelContext& context) {
  context.set_result(0, context.datum(0));
  return absl::OkStatus();
}

}  // namespace coco::internal
