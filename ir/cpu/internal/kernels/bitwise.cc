#include "coco/ir/ops/bitwise.h"

#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/cpu/internal/loops/map_elements.h"

namespace coco::internal {

template <>
absl::Status cpu_kernel<BitwiseNot>(KernelContext& context) {
  return map_elements<BitwiseNot>(context, [](auto x) { return ~x; });
}

template <>
absl::Status cpu_kernel<BitwiseAnd>(KernelContext& context) {
  return map_elements<BitwiseAnd>(context, [](auto a, auto b) { return a & b; });
}

template <>
absl::Status cpu_kernel<BitwiseOr>(KernelContext& context) {
  return map_elements<BitwiseOr>(context, [](auto a, auto b) { return a | b; });
}

template <>
absl::Status cpu_kernel<BitwiseXor>(KernelContext& context) {
  return map_elements<BitwiseXor>(context, [](auto a, auto b) { return a ^ b; });
}

template <>
absl::Status cpu_kernel<BitShift>(KernelContext& context) {
  const bool is_left = context.attributes<BitShift>().direction == ShiftDirection::kLeft;
  return map_elements<BitShift>(context, [=](uint64_t x, uint64_t bits) {
    return bits >= 64 ? 0 : is_left ? x << bits : x >> bits;
  });
}

}  // namespace coco::internal
