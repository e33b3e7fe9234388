#include "coco/ir/ops/logic.h"

#include <cmath>

#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/cpu/internal/loops/map_elements.h"
#include "coco/ir/cpu/internal/loops/strided_copy.h"

namespace coco::internal {

template <>
absl::Status cpu_kernel<Equal>(KernelContext& context) {
  return map_elements<Equal>(context, [](auto a, auto b) { return a == b; });
}

template <>
absl::Status cpu_kernel<Less>(KernelContext& context) {
  return map_elements<Less>(context, [](auto a, auto b) { return a < b; });
}

template <>
absl::Status cpu_kernel<LessOrEqual>(KernelContext& context) {
  return map_elements<LessOrEqual>(context, [](auto a, auto b) { return a <= b; });
}

template <>
absl::Status cpu_kernel<Greater>(KernelContext& context) {
  return map_elements<Greater>(context, [](auto a, auto b) { return a > b; });
}

template <>
absl::Status cpu_kernel<GreaterOrEqual>(KernelContext& context) {
  return map_elements<GreaterOrEqual>(context, [](auto a, auto b) { return a >= b; });
}

template <>
absl::Status cpu_kernel<Not>(KernelContext& context) {
  return map_elements<Not>(context, [](auto x) { return !x; });
}

template <>
absl::Status cpu_kernel<And>(KernelContext& context) {
  return map_elements<And>(context, [](auto a, auto b) { return a && b; });
}

template <>
absl::Status cpu_kernel<Or>(KernelContext& context) {
  return map_elements<Or>(context, [](auto a, auto b) { return a || b; });
}

template <>
absl::Status cpu_kernel<Xor>(KernelContext& context) {
  return map_elements<Xor>(context, [](auto a, auto b) { return a != b; });
}

template <>
absl::Status cpu_kernel<IsNaN>(KernelContext& context) {
  return map_elements<IsNaN>(context, [](auto x) { return std::isnan(x); });
}

template <>
absl::Status cpu_kernel<IsInf>(KernelContext& context) {
  const auto& a = context.attributes<IsInf>();
  return map_elements<IsInf>(context, [&](auto x) {
    return std::isinf(x) && (x < 0 ? a.detect_negative : a.detect_positive);
  });
}

template <>
absl::Status cpu_kernel<Where>(KernelContext& context) {
  COCO_ASSIGN_OR_RETURN(const int64_t size, element_size(context.result_type().dtype()));
  COCO_ASSIGN_OR_RETURN(void* result, context.allocate());
  const auto shape = context.result_shape();
  Strides strides[3];
  for (size_t i = 0; i < 3; ++i)
    strides[i] = broadcast_strides(context.input(i).shape(), shape.size());
  const bool* conditions = context.input(Where::kCondition).values<bool>().data();
  for_each_run(shape, strides, [&](const StridedRun& run) {
    const auto offset = [&](size_t input, int64_t i) {
      return run.offsets[input] + i * run.steps[input];
    };
    const auto choice = [&](int64_t i) {
      return conditions[offset(Where::kCondition, i)] ? Where::kX : Where::kY;
    };
    for (int64_t begin = 0, end = 0; begin < run.length; begin = end) {
      const size_t chosen = choice(begin);
      while (end < run.length && choice(end) == chosen) ++end;
      copy_run(size, end - begin,
               context.input(chosen).bytes().data() + offset(chosen, begin) * size,
               run.steps[chosen], static_cast<char*>(result) + (run.position + begin) * size);
    }
  });
  return absl::OkStatus();
}

}  // namespace coco::internal
