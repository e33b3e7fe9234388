#include "coco/ir/quant/internal/scales.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "coco/ir/ops/integer.h"

namespace coco::quant {
namespace {

// The product of two is still a normal number.
constexpr double kLeastScale = 1e-18;

float rounded_up(double scale, const QuantizationScheme& scheme) {
  scale = std::max(scale, kLeastScale);
  return static_cast<float>(scheme.powers_of_two ? std::exp2(std::ceil(std::log2(scale))) : scale);
}

}  // namespace

QuantizationParams quantization_for(ValueRange range, const QuantizationScheme& scheme) {
  const auto [least, most] = IntegerScaling().range(scheme.activations);
  const double min = std::min(range.min, 0.0F);
  const double max = min == 0 && range.max <= 0 ? 1 : std::max(range.max, 0.0F);
  if (scheme.symmetric || scheme.activations == DType::kI16)
    return {rounded_up(std::max(-min, max) / static_cast<double>(most), scheme), 0};
  const float scale = rounded_up((max - min) / static_cast<double>(most - least), scheme);
  return {scale, std::min<int64_t>(least + std::llround(-min / scale), most)};
}

ValueRange range_of(const QuantizationParams& quantization, DType dtype) {
  const auto [least, most] = IntegerScaling().range(dtype);
  return {static_cast<float>(least - quantization.zero_point) * quantization.scale,
          static_cast<float>(most - quantization.zero_point) * quantization.scale};
}

ValueRange range_of(absl::Span<const float> numbers) {
  ValueRange range;
  bool has_nan = false;
  for (const float x : numbers) {
    range = {std::min(range.min, x), std::max(range.max, x)};
    has_nan |= std::isnan(x);
  }
  if (has_nan) range.max = std::numeric_limits<float>::infinity();
  return range;
}

std::vector<float> weight_scales(const Tensor& weight, size_t axis, absl::Span<const float> least,
                                 const QuantizationScheme& scheme) {
  const float* w = weight.values<float>().data();
  std::vector<float> scales(least.size());
  for_each_channel_run(weight.shape(), axis, [&](int64_t channel, int64_t first, int64_t count) {
    float& largest = scales[scales.size() > 1 ? channel : 0];
    for (int64_t i = first; i < first + count; ++i) largest = std::max(largest, std::abs(w[i]));
  });
  // A channel of zeros takes the scale of the widest, which leaves its bias as many steps.
  const float widest = *std::max_element(scales.begin(), scales.end());
  for (size_t i = 0; i < scales.size(); ++i) {
    const double largest = scales[i] > 0 ? scales[i] : widest > 0 ? widest : 1;
    scales[i] = rounded_up(
        std::max<double>(largest / ((1 << (scheme.weight_bits - 1)) - 1), least[i]), scheme);
  }
  return scales;
}

Tensor to_integers(const Tensor& floats, size_t axis, absl::Span<const float> scales,
                   int64_t zero_point, DType dtype) {
  const absl::Span<const float> x = floats.values<float>();
  const auto convert = [&](auto zero) {
    using T = decltype(zero);
    std::vector<T> integers(x.size());
    const auto run = [&](int64_t channel, int64_t first, int64_t count) {
      for (int64_t i = first; i < first + count; ++i) {
        const double steps = std::rint(double{x[i]} / scales[channel]);
        integers[i] = static_cast<T>(std::clamp<double>(steps + static_cast<double>(zero_point),
                                                        std::numeric_limits<T>::min(),
                                                        std::numeric_limits<T>::max()));
      }
    };
    if (scales.size() > 1) {
      for_each_channel_run(floats.shape(), axis, run);
    } else {
      run(0, 0, floats.num_elements());
    }
    return Tensor::of<T>(floats.shape(), integers);
  };
  return dtype == DType::kI8    ? convert(int8_t{})
         : dtype == DType::kI16 ? convert(int16_t{})
                                : convert(int32_t{});
}

}  // namespace coco::quant
