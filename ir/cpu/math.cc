#include "coco/ir/ops/math.h"

#include <cmath>

#include "coco/ir/cpu/kernel.h"
#include "coco/ir/cpu/map.h"

namespace coco::internal {

template <>
absl::Status cpu_kernel<Sqrt>(KernelContext& context) {
  return map_elements<Sqrt>(context, [](auto x) { return std::sqrt(x); });
}

template <>
absl::Status cpu_kernel<Erf>(KernelContext& context) {
  return map_elements<Erf>(context, [](auto x) { return std::erf(x); });
}

template <>
absl::Status cpu_kernel<Tanh>(KernelContext& context) {
  return map_elements<Tanh>(context, [](auto x) { return std::tanh(x); });
}

}  // namespace coco::internal
