// Converting elements, as Cast does.
#ifndef COCO_IR_CPU_INTERNAL_KERNELS_CONVERSION_H_
#define COCO_IR_CPU_INTERNAL_KERNELS_CONVERSION_H_

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "absl/status/statusor.h"
#include "coco/ir/cpu/internal/loops/narrow_types.h"
#include "coco/ir/exec/kernel.h"

namespace coco::internal {

// A float that becomes an integer is rounded towards zero and saturates, and a NaN gives 0. An
// integer that becomes a narrower one wraps around.
template <class To, class From>
To convert_element(From value) {
  if constexpr (std::is_class_v<From>) {
    return convert_element<To>(static_cast<float>(value));
  } else if constexpr (std::is_class_v<To>) {
    return To(static_cast<double>(value));
  } else if constexpr (std::is_same_v<To, bool>) {
    return value != From();
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    using Limits = std::numeric_limits<To>;
    if (value <= static_cast<From>(Limits::min())) return Limits::min();
    if (value >= static_cast<From>(Limits::max())) return Limits::max();
    return std::isnan(value) ? 0 : static_cast<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

// Converts `count` aligned elements, which lie `step` apart, to consecutive ones.
using Converter = void (*)(const void* from, int64_t step, int64_t count, void* to);
// Unimplemented unless both are among kComputableTypes.
absl::StatusOr<Converter> converter(DType from, DType to);

// Tensor::values, for a tensor of any of kComputableTypes.
const void* aligned_elements(const Tensor& tensor);

// `tensor` itself, if it has that element type already.
absl::StatusOr<Tensor> converted(const KernelContext& context, const Tensor& tensor, DType dtype,
                                 Narrowing how = {});

// Converts `tensor` to the result's element type, and makes it that result.
absl::Status set_converted_result(KernelContext& context, size_t index, const Tensor& tensor,
                                  Narrowing how = {});

}  // namespace coco::internal

#endif  // COCO_IR_CPU_INTERNAL_KERNELS_CONVERSION_H_
