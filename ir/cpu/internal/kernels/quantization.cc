#include "coco/ir/ops/quantization.h"

#include <algorithm>
#include <cmath>

#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/cpu/internal/kernels/conversion.h"
#include "coco/ir/cpu/internal/loops/strides.h"
#include "coco/ir/cpu/internal/loops/widening.h"

namespace coco::internal {
namespace {

// Sets each element of the result to f(x, its scale, its zero point), which saturates.
template <class Op, class F>
absl::Status map_with_parameters(KernelContext& context, F f) {
  const auto& attributes = context.attributes<Op>();
  const Tensor& input = context.input(Op::kX);
  const bool is_single = context.input(Op::kScale).num_elements() == 1;
  const AroundAxis shape = is_single ? AroundAxis({1, input.num_elements()}, 0)
                                     : AroundAxis(input.shape(), attributes.axis);
  const int64_t block_size = is_single ? 0 : attributes.block_size;
  return compute_widened<kFloatTypes>(context, DType::kF64, [&](auto arrays) {
    const auto* zero_points = arrays.input(Op::kZeroPoint);
    const int64_t blocks = block_size == 0 ? 0 : (shape.size - 1) / block_size + 1;
    for (int64_t row = 0; row < shape.outer * shape.size; ++row) {
      const int64_t along = row % shape.size;
      const int64_t first =
          block_size == 0 ? along : (row / shape.size * blocks + along / block_size) * shape.inner;
      for (int64_t i = 0; i < shape.inner; ++i) {
        const int64_t parameter = block_size == 0 ? first : first + i;
        const int64_t offset = row * shape.inner + i;
        arrays.result[offset] = f(arrays.input(Op::kX)[offset], arrays.input(Op::kScale)[parameter],
                                  zero_points ? zero_points[parameter] : 0);
      }
    }
  });
}

}  // namespace

template <>
absl::Status cpu_kernel<QuantizeLinear>(KernelContext& context) {
  DType precision = context.attributes<QuantizeLinear>().precision;
  if (precision == DType::kUnknown) precision = context.input(QuantizeLinear::kScale).dtype();
  double (*rounded)(double) = nullptr;
  dispatch<kFloatTypes>(precision, [&](auto zero) {
    rounded = [](double x) -> double { return static_cast<decltype(zero)>(x); };
  });
  if (!rounded) return no_kernel_for(precision);
  return map_with_parameters<QuantizeLinear>(
      context, [=](double x, double scale, double zero_point) {
        return std::nearbyint(rounded(rounded(x) / rounded(scale))) + zero_point;
      });
}

template <>
absl::Status cpu_kernel<DequantizeLinear>(KernelContext& context) {
  return map_with_parameters<DequantizeLinear>(
      context, [](double x, double scale, double zero_point) { return (x - zero_point) * scale; });
}

template <>
absl::Status cpu_kernel<DynamicQuantizeLinear>(KernelContext& context) {
  const absl::Span<const float> values = context.input(0).values<float>();
  float least = 0;
  float most = 0;
  for (const float x : values) {
    least = std::min(least, x);
    most = std::max(most, x);
  }
  const float scale = most == least ? 1 : (most - least) / 255;
  const auto zero_point = convert_element<uint8_t>(std::nearbyint(-least / scale));
  COCO_ASSIGN_OR_RETURN(uint8_t* y, context.allocate<uint8_t>());
  for (const float x : values)
    *y++ = convert_element<uint8_t>(std::nearbyint(x / scale) + zero_point);
  context.set_result(1, Tensor::scalar(scale));
  context.set_result(2, Tensor::scalar(zero_point));
  return absl::OkStatus();
}

}  // namespace coco::internal
