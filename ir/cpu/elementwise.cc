#include "coco/ir/ops/elementwise.h"

#include <cmath>
#include <type_traits>

#include "coco/ir/cpu/kernel.h"
#include "coco/ir/cpu/map.h"
#include "coco/ir/cpu/scalar.h"

namespace coco::internal {
namespace {

// Maps divide(a, b), which is spared the integer divisors 0 and -1: by_minus_one(a) does the
// latter.
template <class Op, class Divide, class ByMinusOne>
absl::Status map_division(KernelContext& context, Divide divide, ByMinusOne by_minus_one) {
  bool has_zero = false;
  COCO_RETURN_IF_ERROR(map_elements<Op>(context, [&](auto a, auto b) -> decltype(a) {
    if constexpr (std::is_integral_v<decltype(b)>) {
      has_zero |= b == 0;
      if (b == 0) return 0;
    }
    if constexpr (std::is_same_v<decltype(b), int64_t>) {
      if (b == -1) return by_minus_one(a);
    }
    return divide(a, b);
  }));
  return has_zero ? error("integer division by zero") : absl::OkStatus();
}

}  // namespace

template <>
absl::Status cpu_kernel<Add>(KernelContext& context) {
  return map_elements<Add>(context, [](auto a, auto b) { return wrapping_add(a, b); });
}

template <>
absl::Status cpu_kernel<Sub>(KernelContext& context) {
  return map_elements<Sub>(context,
                           [](auto a, auto b) { return wrapping_add(a, wrapping_negate(b)); });
}

template <>
absl::Status cpu_kernel<Mul>(KernelContext& context) {
  return map_elements<Mul>(context, [](auto a, auto b) { return wrapping_multiply(a, b); });
}

template <>
absl::Status cpu_kernel<Div>(KernelContext& context) {
  return map_division<Div>(context, [](auto a, auto b) { return a / b; }, wrapping_negate<int64_t>);
}

}  // namespace coco::internal
