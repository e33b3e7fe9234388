#include "coco/ir/ops/activation.h"

#include <algorithm>
#include <cmath>

#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/cpu/internal/loops/map_elements.h"
#include "coco/ir/cpu/internal/loops/scalar_arithmetic.h"

namespace coco::internal {

template <>
absl::Status cpu_kernel<ReLU>(KernelContext& context) {
  return map_elements<ReLU>(context, [](auto x) { return std::max<decltype(x)>(x, 0); });
}

template <>
absl::Status cpu_kernel<LeakyReLU>(KernelContext& context) {
  const auto& a = context.attributes<LeakyReLU>();
  return map_elements<LeakyReLU>(context, [&](auto x) { return x < 0 ? a.alpha * x : x; });
}

template <>
absl::Status cpu_kernel<PReLU>(KernelContext& context) {
  return map_elements<PReLU>(
      context, [](auto x, auto slope) { return x < 0 ? wrapping_multiply(x, slope) : x; });
}

template <>
absl::Status cpu_kernel<ThresholdedReLU>(KernelContext& context) {
  const auto& a = context.attributes<ThresholdedReLU>();
  return map_elements<ThresholdedReLU>(context, [&](auto x) { return x > a.alpha ? x : 0; });
}

template <>
absl::Status cpu_kernel<Elu>(KernelContext& context) {
  const auto& a = context.attributes<Elu>();
  return map_elements<Elu>(context, [&](auto x) { return elu(x, a.alpha); });
}

template <>
absl::Status cpu_kernel<Selu>(KernelContext& context) {
  const auto& a = context.attributes<Selu>();
  return map_elements<Selu>(context, [&](auto x) { return a.gamma * elu(x, a.alpha); });
}

template <>
absl::Status cpu_kernel<Celu>(KernelContext& context) {
  const auto& a = context.attributes<Celu>();
  return map_elements<Celu>(context,
                            [&](auto x) { return x < 0 ? a.alpha * std::expm1(x / a.alpha) : x; });
}

template <>
absl::Status cpu_kernel<Shrink>(KernelContext& context) {
  const auto& a = context.attributes<Shrink>();
  const auto shrink = [&](double x) {
    return x < -a.lambd ? x + a.bias : x > a.lambd ? x - a.bias : 0;
  };
  return map_as<double>(context, shrink, std::make_index_sequence<1>());
}

template <>
absl::Status cpu_kernel<Sigmoid>(KernelContext& context) {
  return map_elements<Sigmoid>(context, [](auto x) { return sigmoid(x); });
}

template <>
absl::Status cpu_kernel<Softplus>(KernelContext& context) {
  return map_elements<Softplus>(context, [](auto x) { return softplus(x); });
}

template <>
absl::Status cpu_kernel<Softsign>(KernelContext& context) {
  return map_elements<Softsign>(context, [](auto x) { return x / (1 + std::abs(x)); });
}

template <>
absl::Status cpu_kernel<Swish>(KernelContext& context) {
  const auto& a = context.attributes<Swish>();
  return map_elements<Swish>(context, [&](auto x) { return x * sigmoid(a.alpha * x); });
}

template <>
absl::Status cpu_kernel<Mish>(KernelContext& context) {
  return map_elements<Mish>(context, [](auto x) { return x * hyperbolic_tangent(softplus(x)); });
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
    return x / 2 * (1 + hyperbolic_tangent(inner * static_cast<T>(kSqrtOfTwoOverPi)));
  });
}

}  // namespace coco::internal
