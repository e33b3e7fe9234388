#include "coco/ir/ops/activation.h"

#include <algorithm>
#include <cmath>

#include "coco/ir/cpu/kernel.h"
#include "coco/ir/cpu/map.h"

namespace coco::internal {
namespace {

// A NaN stays.
template <class T>
T clamp_to_unit(T x) {
  return std::clamp<T>(x, 0, 1);
}

}  // namespace

template <>
absl::Status cpu_kernel<ReLU>(KernelContext& context) {
  return map_elements<ReLU>(context, [](auto x) { return std::max<decltype(x)>(x, 0); });
}

template <>
absl::Status cpu_kernel<HardSigmoid>(KernelContext& context) {
  const auto& a = context.attributes<HardSigmoid>();
  return map_elements<HardSigmoid>(context,
                                   [&](auto x) { return clamp_to_unit(a.alpha * x + a.beta); });
}

template <>
absl::Status cpu_kernel<HardSwish>(KernelContext& context) {
  return map_elements<HardSwish>(
      context, [](auto x) { return x * clamp_to_unit(HardSwish::kSlope * x + 0.5F); });
}

template <>
absl::Status cpu_kernel<Gelu>(KernelContext& context) {
  if (context.attributes<Gelu>().approximate == Approximation::kNone) {
    return map_elements<Gelu>(context, [](auto x) {
      return x / 2 * (1 + std::erf(x * static_cast<decltype(x)>(kSqrtOfHalf)));
    });
  }
  return map_elements<Gelu>(context, [](auto x) {
    using T = decltype(x);
    const T inner = x + static_cast<T>(kGeluCubicFactor) * x * x * x;
    return x / 2 * (1 + std::tanh(inner * static_cast<T>(kSqrtOfTwoOverPi)));
  });
}

}  // namespace coco::internal
