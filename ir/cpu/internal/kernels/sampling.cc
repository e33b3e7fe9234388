#include "coco/ir/ops/sampling.h"

#include <array>
#include <cmath>

#include "absl/container/inlined_vector.h"
#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/cpu/internal/loops/strides.h"
#include "coco/ir/cpu/internal/loops/widening.h"
#include "coco/ir/cpu/internal/loops/workspace.h"

namespace coco::internal {
namespace {

struct WeightedPixel {
  int64_t index;
  double weight;
};
using Pixels = absl::InlinedVector<WeightedPixel, 4>;

// The pixel that stands for the whole number `at`, on an axis of `size`, or -1 for none.
int64_t padded_index(double at, int64_t size, const GridSample::Attributes& how) {
  const auto last = static_cast<double>(size - 1);
  if (how.padding_mode == GridPadding::kReflection && size > 1) {
    const double period = how.align_corners ? 2 * last : 2 * last + 2;
    at -= std::floor(at / period) * period;
    if (at > last) at = (how.align_corners ? period : period - 1) - at;
  }
  if (at >= 0 && at <= last) return static_cast<int64_t>(at);
  if (how.padding_mode == GridPadding::kZeros) return -1;
  return at < 0 && size > 0 ? 0 : size - 1;
}

// Keys' kernel, with a = -0.75.
double cubic_weight(double distance) {
  constexpr double kA = -0.75;
  const double d = std::abs(distance);
  return d <= 1 ? ((kA + 2) * d - (kA + 3)) * d * d + 1 : (((d - 5) * d + 8) * d - 4) * kA;
}

// The pixels of one axis that make up the sample at `at`, counted in pixels.
Pixels pixels_around(double at, int64_t size, const GridSample::Attributes& how) {
  Pixels pixels;
  if (!std::isfinite(at)) return pixels;
  const auto add = [&](double whole, double weight) {
    if (const int64_t index = padded_index(whole, size, how); index >= 0)
      pixels.push_back({index, weight});
  };
  const double below = std::floor(at);
  if (how.mode == GridInterpolation::kNearest) {
    add(std::nearbyint(at), 1);
  } else if (how.mode == GridInterpolation::kLinear) {
    add(below, 1 - (at - below));
    add(below + 1, at - below);
  } else {
    for (const int step : {-1, 0, 1, 2}) add(below + step, cubic_weight(at - below - step));
  }
  return pixels;
}

// In the grid's own precision, on which the nearest pixel depends.
template <class T>
double in_pixels(double place, int64_t size, bool align_corners) {
  const T moved = static_cast<T>(place) + 1;
  return align_corners ? moved / 2 * static_cast<T>(size - 1)
                       : (moved * static_cast<T>(size) - 1) / 2;
}

// Every combination of a pixel from each of two axes, where the inner one has `size`.
Pixels combined(const Pixels& outer, const Pixels& inner, int64_t size) {
  Pixels pixels;
  for (const WeightedPixel& a : outer) {
    for (const WeightedPixel& b : inner)
      pixels.push_back({a.index * size + b.index, a.weight * b.weight});
  }
  return pixels;
}

template <class T>
double blend(const T* plane, const Pixels& pixels) {
  double sum = 0;
  for (const WeightedPixel& pixel : pixels) sum += pixel.weight * plane[pixel.index];
  return sum;
}

// Adds what one tap, of one group of offsets, gives to one position of one image.
template <class T>
void add_deformed_tap(const KernelContext& context, const Arrays<T>& arrays, Sizes shape,
                      Sizes at) {
  using Op = DeformConv2D;
  const auto& attributes = context.attributes<Op>();
  const Sizes input = context.input(Op::kInput).shape();
  const Sizes weight = context.input(Op::kWeight).shape();
  const int64_t image = at[0];
  const int64_t taps = weight[2] * weight[3];
  const int64_t tap = at[4] * weight[3] + at[5];
  const int64_t positions = shape[2] * shape[3];
  const int64_t position = at[1] * shape[3] + at[2];
  const int64_t moved = (image * attributes.offset_group + at[3]) * taps + tap;
  const auto along = [&](int axis) {
    const int64_t usual = at[1 + axis] * attributes.stride[axis] - attributes.padding[axis] +
                          at[4 + axis] * attributes.dilation[axis];
    const T offset = arrays.input(Op::kOffset)[(2 * moved + axis) * positions + position];
    return pixels_around(static_cast<double>(usual) + offset, input[2 + axis], {});
  };
  const Pixels pixels = combined(along(0), along(1), input[3]);
  const T mask = context.has(Op::kMask) ? arrays.input(Op::kMask)[moved * positions + position] : 1;
  const int64_t channels = input[1] / attributes.offset_group;
  const int64_t filters = shape[1] / attributes.group;
  for (int64_t c = at[3] * channels; c < (at[3] + 1) * channels; ++c) {
    const T* plane = arrays.input(Op::kInput) + (image * input[1] + c) * input[2] * input[3];
    const T x = mask * static_cast<T>(blend(plane, pixels));
    for (int64_t f = c / weight[1] * filters, end = f + filters; f < end; ++f) {
      arrays.result[(image * shape[1] + f) * positions + position] +=
          x * arrays.input(Op::kWeight)[(f * weight[1] + c % weight[1]) * taps + tap];
    }
  }
}

}  // namespace

template <>
absl::Status cpu_kernel<GridSample>(KernelContext& context) {
  const auto& how = context.attributes<GridSample>();
  const Sizes input = context.input(GridSample::kX).shape();
  const Sizes image = input.subspan(2);
  const auto shape = context.result_shape();
  const int64_t positions = num_elements(Sizes(shape).subspan(2));
  const auto to_pixels = context.input(GridSample::kGrid).dtype() == DType::kF64 ? in_pixels<double>
                                                                                 : in_pixels<float>;
  return compute_widened<kFloatTypes>(context, DType::kF64, [&](auto arrays) {
    for (int64_t i = 0; i < shape[0] * positions; ++i) {
      const auto* point = arrays.input(GridSample::kGrid) + (i + 1) * image.size();
      Pixels pixels = {{0, 1}};
      for (const int64_t size : image) {
        const double at = to_pixels(*--point, size, how.align_corners);
        pixels = combined(pixels, pixels_around(at, size, how), size);
      }
      for (int64_t plane = i / positions * shape[1], end = plane + shape[1]; plane < end; ++plane) {
        arrays.result[plane * positions + i % positions] =
            blend(arrays.input(GridSample::kX) + plane * num_elements(image), pixels);
      }
    }
  });
}

template <>
absl::Status cpu_kernel<AffineGrid>(KernelContext& context) {
  const bool align_corners = context.attributes<AffineGrid>().align_corners;
  const auto shape = context.result_shape();
  const int64_t axes = shape.back();
  Workspace arrays(context);
  COCO_ASSIGN_OR_RETURN(const double* theta, arrays.input<double>(AffineGrid::kTheta));
  COCO_ASSIGN_OR_RETURN(double* result, arrays.result<double>());
  for_each_index(shape, [&](Sizes at) {
    const double* row = theta + (at[0] * axes + at.back()) * (axes + 1);
    double sum = row[axes];
    for (int64_t i = 0; i < axes; ++i) {
      const auto index = static_cast<double>(at[axes - i]);
      const auto size = static_cast<double>(shape[axes - i]);
      const double place =
          align_corners ? 2 * index / std::max(size - 1, 1.0) : (2 * index + 1) / size;
      sum += row[i] * (place - 1);
    }
    *result++ = sum;
  });
  return arrays.finish();
}

template <>
absl::Status cpu_kernel<DeformConv2D>(KernelContext& context) {
  const Tensor& weight = context.input(DeformConv2D::kWeight);
  const auto shape = context.result_shape();
  const int64_t positions = shape[2] * shape[3];
  return compute_widened<kFloatTypes>(context, [&](auto arrays) {
    const auto* bias = arrays.input(DeformConv2D::kBias);
    for (int64_t i = 0; i < num_elements(shape); ++i)
      arrays.result[i] = bias ? bias[i / positions % shape[1]] : 0;
    for_each_index({shape[0], shape[2], shape[3], context.attributes<DeformConv2D>().offset_group,
                    weight.shape()[2], weight.shape()[3]},
                   [&](Sizes at) { add_deformed_tap(context, arrays, shape, at); });
  });
}

}  // namespace coco::internal
