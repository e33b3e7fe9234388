#include "coco/ir/ops/creation.h"

#include <algorithm>

#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/cpu/internal/kernels/conversion.h"
#include "coco/ir/cpu/internal/loops/strided_copy.h"
#include "coco/ir/cpu/internal/loops/strides.h"
#include "coco/ir/cpu/internal/loops/widening.h"

namespace coco::internal {
namespace {

// Makes the first result from the one element at `value`.
absl::StatusOr<char*> filled(KernelContext& context, const void* value) {
  COCO_ASSIGN_OR_RETURN(const int64_t size, element_size(context.result_type().dtype()));
  COCO_ASSIGN_OR_RETURN(void* result, context.allocate());
  copy_run(size, num_elements(context.result_shape()), value, 0, result);
  return static_cast<char*>(result);
}

}  // namespace

template <>
absl::Status cpu_kernel<ShapeOf>(KernelContext& context) {
  const Sizes shape = context.input(0).shape();
  const auto rank = static_cast<int64_t>(shape.size());
  const int64_t start = std::clamp(context.attributes<ShapeOf>().start, -rank, rank);
  const auto count = context.result_shape();
  context.set_result(0, Tensor::of(count, shape.subspan(from_front(start, rank), count[0])));
  return absl::OkStatus();
}

template <>
absl::Status cpu_kernel<Size>(KernelContext& context) {
  context.set_result(0, Tensor::scalar(context.input(0).num_elements()));
  return absl::OkStatus();
}

template <>
absl::Status cpu_kernel<ConstantOfShape>(KernelContext& context) {
  const Tensor& value = context.attributes<ConstantOfShape>().value;
  return filled(context, (value ? value : Tensor::scalar(0.0F)).bytes().data()).status();
}

template <>
absl::Status cpu_kernel<coco::Range>(KernelContext& context) {
  static constexpr DTypeSet kAllowed = kFloatTypes | kSignedTypes;
  const int64_t count = context.result_shape()[0];
  return compute_widened<kAllowed>(context, [&](const auto& arrays) {
    const auto start = *arrays.input(coco::Range::kStart);
    const auto delta = *arrays.input(coco::Range::kDelta);
    for (int64_t i = 0; i < count; ++i) {
      arrays.result[i] = start + static_cast<decltype(delta)>(i) * delta;
    }
  });
}

template <>
absl::Status cpu_kernel<OneHot>(KernelContext& context) {
  const absl::string_view values = context.input(OneHot::kValues).bytes();
  COCO_ASSIGN_OR_RETURN(const Tensor wide,
                        converted(context, context.input(OneHot::kIndices), DType::kI64));
  const Sizes indices = wide.values<int64_t>();
  COCO_ASSIGN_OR_RETURN(char* result, filled(context, values.data()));
  const size_t size = values.size() / 2;
  const AroundAxis lines(context.result_shape(), context.attributes<OneHot>().axis);
  for (int64_t i = 0; i < static_cast<int64_t>(indices.size()); ++i) {
    const int64_t index = indices[i] < 0 ? indices[i] + lines.size : indices[i];
    if (index < 0 || index >= lines.size) continue;
    values.copy(result + lines.offset(i / lines.inner, index, i % lines.inner) * size, size, size);
  }
  return absl::OkStatus();
}

template <>
absl::Status cpu_kernel<EyeLike>(KernelContext& context) {
  COCO_ASSIGN_OR_RETURN(
      const Tensor values,
      converted(context, Tensor::of<bool>({2}, {false, true}), context.result_type().dtype()));
  COCO_ASSIGN_OR_RETURN(char* result, filled(context, values.bytes().data()));
  const size_t size = values.bytes().size() / 2;
  const Sizes shape = context.input(0).shape();
  const int64_t k = std::clamp(context.attributes<EyeLike>().k, -shape[0], shape[1]);
  for (int64_t row = std::max<int64_t>(-k, 0); row < shape[0] && row + k < shape[1]; ++row) {
    values.bytes().copy(result + (row * shape[1] + row + k) * size, size, size);
  }
  return absl::OkStatus();
}

}  // namespace coco::internal
