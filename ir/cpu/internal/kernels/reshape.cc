#include "coco/ir/ops/reshape.h"

#include <algorithm>
#include <utility>

#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/ops/internal/operands/parameter_operands.h"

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

template <>
absl::Status cpu_kernel<Squeeze>(KernelContext& context) {
  return view(context);
}

template <>
absl::Status cpu_kernel<Unsqueeze>(KernelContext& context) {
  return view(context);
}

template <>
absl::Status cpu_kernel<Identity>(KernelContext& context) {
  context.set_result(0, context.datum(0));
  return absl::OkStatus();
}

template <>
absl::Status cpu_kernel<Dropout>(KernelContext& context) {
  const auto number = [&](size_t index, double otherwise) {
    return context.has(index) ? numbers_in(context.input(index)).front() : otherwise;
  };
  const double ratio = number(Dropout::kRatio, 0.5);
  if (number(Dropout::kTrainingMode, 0) != 0 && ratio != 0) {
    return absl::UnimplementedError(
        absl::StrCat("found training mode with a ratio of ", ratio, ", expected inference or 0"));
  }
  context.set_result(0, context.input(Dropout::kX));
  COCO_ASSIGN_OR_RETURN(bool* mask, context.allocate<bool>(1));
  std::fill_n(mask, context.input(Dropout::kX).num_elements(), true);
  return absl::OkStatus();
}

}  // namespace coco::internal
