#include "coco/ir/ops/quantization.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/cpu/internal/kernels/conversion.h"
#include "coco/ir/cpu/internal/loops/strides.h"
#include "coco/ir/cpu/internal/loops/widening.h"
#include "coco/ir/cpu/internal/loops/workspace.h"

namespace coco::internal {
namespace {

// Sets each element of the result to f(x, its scale, its zero point), which saturates.
template <class Op, class T, class F>
absl::Status map_with_parameters(KernelContext& context, Narrowing how, F f) {
  const auto& attributes = context.attributes<Op>();
  const Tensor& input = context.input(Op::kX);
  const bool is_single = context.input(Op::kScale).num_elements() == 1;
  const AroundAxis shape = is_single ? AroundAxis({1, input.num_elements()}, 0)
                                     : AroundAxis(input.shape(), attributes.axis);
  const int64_t block_size = is_single ? 0 : attributes.block_size;
  const int64_t blocks = block_size == 0 ? 0 : (shape.size - 1) / block_size + 1;
  Workspace arrays(context);
  COCO_ASSIGN_OR_RETURN(const T* x, arrays.input<T>(Op::kX));
  COCO_ASSIGN_OR_RETURN(const T* scales, arrays.input<T>(Op::kScale));
  COCO_ASSIGN_OR_RETURN(const T* zero_points, arrays.input<T>(Op::kZeroPoint));
  COCO_ASSIGN_OR_RETURN(T * y, arrays.result<T>());
  for (int64_t row = 0; row * shape.inner < input.num_elements(); ++row) {
    const int64_t along = row % shape.size;
    const int64_t first =
        block_size == 0 ? along : (row / shape.size * blocks + along / block_size) * shape.inner;
    for (int64_t i = 0; i < shape.inner; ++i) {
      const int64_t parameter = block_size == 0 ? first : first + i;
      *y++ = f(*x++, scales[parameter], zero_points ? zero_points[parameter] : 0);
    }
  }
  return arrays.finish(how);
}

// The values of a narrow integer, which a Cast would wrap. Any other type saturates by itself.
std::pair<double, double> bounds_of(DType dtype) {
  if (!kNarrowIntegerTypes.contains(dtype)) return {-HUGE_VAL, HUGE_VAL};
  const double count = 1 << bit_width(dtype);
  const double least = dtype == DType::kI4 || dtype == DType::kI2 ? -count / 2 : 0;
  return {least, least + count - 1};
}

}  // namespace

template <>
absl::Status cpu_kernel<QuantizeLinear>(KernelContext& context) {
  const auto& attributes = context.attributes<QuantizeLinear>();
  DType precision = attributes.precision;
  if (precision == DType::kUnknown) precision = context.input(QuantizeLinear::kScale).dtype();
  if (precision == DType::kF8E8M0) precision = DType::kF32;
  double (*rounded)(double) = nullptr;
  dispatch<kFloatTypes>(precision, [&](auto zero) {
    rounded = [](double x) -> double { return static_cast<decltype(zero)>(x); };
  });
  if (!rounded) return no_kernel_for(precision);
  const DType dtype = context.result_type().dtype();
  const bool gives_floats = kNarrowFloatTypes.contains(dtype);
  const std::pair<double, double> bounds = bounds_of(dtype);
  return map_with_parameters<QuantizeLinear, double>(
      context, {attributes.saturate}, [=](double x, double scale, double zero_point) {
        const double steps = rounded(rounded(x) / rounded(scale));
        if (gives_floats) return zero_point == 0 ? steps : steps + zero_point;
        return std::clamp(std::nearbyint(steps) + zero_point, bounds.first, bounds.second);
      });
}

template <>
absl::Status cpu_kernel<DequantizeLinear>(KernelContext& context) {
  const auto scaled = [](auto x, auto scale, auto zero_point) { return (x - zero_point) * scale; };
  // Floats hold any other x exactly, and so round just once.
  const bool needs_doubles = context.input(DequantizeLinear::kX).dtype() == DType::kI32 ||
                             context.result_type().dtype() != DType::kF32;
  return needs_doubles ? map_with_parameters<DequantizeLinear, double>(context, {}, scaled)
                       : map_with_parameters<DequantizeLinear, float>(context, {}, scaled);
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
