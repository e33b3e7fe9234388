#include "coco/ir/ops/math.h"

#include <cmath>

#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/cpu/internal/loops/map_elements.h"
#include "coco/ir/cpu/internal/loops/scalar_arithmetic.h"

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
  return map_elements<Tanh>(context, [](auto x) { return hyperbolic_tangent(x); });
}

template <>
absl::Status cpu_kernel<Exp>(KernelContext& context) {
  return map_elements<Exp>(context, [](auto x) { return std::exp(x); });
}

template <>
absl::Status cpu_kernel<Log>(KernelContext& context) {
  return map_elements<Log>(context, [](auto x) { return std::log(x); });
}

template <>
absl::Status cpu_kernel<Sin>(KernelContext& context) {
  return map_elements<Sin>(context, [](auto x) { return std::sin(x); });
}

template <>
absl::Status cpu_kernel<Cos>(KernelContext& context) {
  return map_elements<Cos>(context, [](auto x) { return std::cos(x); });
}

template <>
absl::Status cpu_kernel<Tan>(KernelContext& context) {
  return map_elements<Tan>(context, [](auto x) { return std::tan(x); });
}

template <>
absl::Status cpu_kernel<Asin>(KernelContext& context) {
  return map_elements<Asin>(context, [](auto x) { return std::asin(x); });
}

template <>
absl::Status cpu_kernel<Acos>(KernelContext& context) {
  return map_elements<Acos>(context, [](auto x) { return std::acos(x); });
}

template <>
absl::Status cpu_kernel<Atan>(KernelContext& context) {
  return map_elements<Atan>(context, [](auto x) { return std::atan(x); });
}

template <>
absl::Status cpu_kernel<Sinh>(KernelContext& context) {
  return map_elements<Sinh>(context, [](auto x) { return std::sinh(x); });
}

template <>
absl::Status cpu_kernel<Cosh>(KernelContext& context) {
  return map_elements<Cosh>(context, [](auto x) { return std::cosh(x); });
}

template <>
absl::Status cpu_kernel<Asinh>(KernelContext& context) {
  return map_elements<Asinh>(context, [](auto x) { return std::asinh(x); });
}

template <>
absl::Status cpu_kernel<Acosh>(KernelContext& context) {
  return map_elements<Acosh>(context, [](auto x) { return std::acosh(x); });
}

template <>
absl::Status cpu_kernel<Atanh>(KernelContext& context) {
  return map_elements<Atanh>(context, [](auto x) { return std::atanh(x); });
}

template <>
absl::Status cpu_kernel<Ceil>(KernelContext& context) {
  return map_elements<Ceil>(context, [](auto x) { return std::ceil(x); });
}

template <>
absl::Status cpu_kernel<Floor>(KernelContext& context) {
  return map_elements<Floor>(context, [](auto x) { return std::floor(x); });
}

template <>
absl::Status cpu_kernel<Round>(KernelContext& context) {
  return map_elements<Round>(context, [](auto x) { return std::nearbyint(x); });
}

template <>
absl::Status cpu_kernel<Reciprocal>(KernelContext& context) {
  return map_elements<Reciprocal>(context, [](auto x) { return 1 / x; });
}

}  // namespace coco::internal
