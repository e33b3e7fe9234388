// A convolution is a matrix product with *patches*: a row for each channel and tap of the window,
// and a column for each position.
#include "coco/ir/ops/conv.h"

#include <algorithm>

#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/cpu/internal/loops/matrix_product.h"
#include "coco/ir/cpu/internal/loops/strides.h"
#include "coco/ir/cpu/internal/loops/widening.h"
#include "coco/ir/cpu/internal/loops/window_ranges.h"

namespace coco::internal {
namespace {

// Patches are made for a few columns at a time, to stay near this many elements.
constexpr int64_t kPatchElements = 1 << 19;

// Calls f(patch_offset, image_offset) for each element of those columns that is not padding.
template <class F>
void for_each_patch_element(const WindowAxes& axes, int64_t channels, IndexRange columns, F f) {
  const WindowAxis& depth = axes[0];
  const WindowAxis& height = axes[1];
  const WindowAxis& width = axes[2];
  int64_t row_offset = 0;
  for_each_index({channels, depth.taps, height.taps, width.taps}, [&](Sizes row) {
    const IndexRange inside = width.positions_on_input(row[3]);
    int64_t line = columns.begin / width.positions;
    int64_t plane = line / height.positions;
    for (; line * width.positions < columns.end; ++line) {
      if (line == (plane + 1) * height.positions) ++plane;
      const int64_t z = depth.at(plane, row[1]);
      const int64_t y = height.at(line - plane * height.positions, row[2]);
      if (z < 0 || z >= depth.input || y < 0 || y >= height.input) continue;
      const int64_t image = ((row[0] * depth.input + z) * height.input + y) * width.input;
      const int64_t first = line * width.positions - columns.begin;
      const int64_t end = std::min(inside.end, columns.size() - first);
      const int64_t begin = std::max(inside.begin, -first);
      if (begin >= end) continue;
      const int64_t patch = row_offset + first + begin;
      const int64_t pixel = image + width.at(begin, row[3]);
      if (const int64_t stride = width.stride; stride == 1) {  // Apart, for vector instructions.
        for (int64_t x = 0; x < end - begin; ++x) f(patch + x, pixel + x);
      } else {
        for (int64_t x = 0; x < end - begin; ++x) f(patch + x, pixel + x * stride);
      }
    }
    row_offset += columns.size();
  });
}

int64_t tile_width(int64_t rows, int64_t columns) {
  return std::min(std::max<int64_t>(kPatchElements / rows, 1), columns);
}

// Calls f(columns) for each few columns of a matrix of zeros, which are then in `patches`.
template <class T, class F>
void for_each_tile(int64_t rows, int64_t columns, T* patches, F f) {
  const int64_t width = tile_width(rows, columns);
  for (int64_t begin = 0; begin < columns; begin += width) {
    const IndexRange tile = {begin, std::min(begin + width, columns)};
    std::fill_n(patches, rows * tile.size(), 0);
    f(tile);
  }
}

template <class T>
void fill_with_bias(Sizes shape, const T* bias, T* result) {
  const int64_t plane = num_elements(shape.subspan(2));
  for (int64_t i = 0; i < shape[0] * shape[1]; ++i) {
    std::fill_n(result + i * plane, plane, bias ? bias[i % shape[1]] : 0);
  }
}

template <class T>
absl::Status convolve(const KernelContext& context, const Sliding& sliding, int64_t groups,
                      const Arrays<T>& arrays) {
  const Tensor& input = context.input(Conv2D::kInput);
  const Sizes weight_shape = context.input(Conv2D::kWeight).shape();
  const auto shape = context.result_shape();
  fill_with_bias(shape, arrays.input(Conv2D::kBias), arrays.result);
  const int64_t channels = weight_shape[1];
  if (channels == 0) return absl::OkStatus();

  const WindowAxes axes(sliding, input.shape(), weight_shape, shape);
  const int64_t filters = shape[1] / groups;
  const int64_t rows = channels * axes.total(&WindowAxis::taps);
  const int64_t columns = axes.total(&WindowAxis::positions);
  const bool image_is_patches = std::all_of(axes.begin(), axes.end(), [](const WindowAxis& axis) {
    return axis.taps == 1 && axis.stride == 1 && axis.input == axis.positions;
  });
  Tensor buffer;
  COCO_ASSIGN_OR_RETURN(T* const patches, scratch<T>(rows * tile_width(rows, columns), buffer));
  for (int64_t i = 0; i < shape[0] * groups; ++i) {
    const T* image = arrays.input(Conv2D::kInput) + i * channels * axes.total(&WindowAxis::input);
    const T* weight = arrays.input(Conv2D::kWeight) + i % groups * filters * rows;
    T* result = arrays.result + i * filters * columns;
    if (image_is_patches) {
      multiply_add<T>(filters, rows, columns, {weight, rows}, {image, columns}, {result, columns});
      continue;
    }
    for_each_tile(rows, columns, patches, [&](IndexRange tile) {
      for_each_patch_element(axes, channels, tile,
                             [=](int64_t patch, int64_t pixel) { patches[patch] = image[pixel]; });
      multiply_add<T>(filters, rows, tile.size(), {weight, rows}, {patches, tile.size()},
                      {result + tile.begin, columns});
    });
  }
  return absl::OkStatus();
}

absl::Status conv(KernelContext& context, const Sliding& sliding, int64_t groups) {
  return compute_widened<kFloatTypes>(
      context, [&](auto arrays) { return convolve(context, sliding, groups, arrays); });
}

template <class Attributes>
absl::Status conv(KernelContext& context, const Attributes& attributes) {
  return conv(context, Sliding(attributes), attributes.group);
}

// The product gives the patches, which are added to the result.
template <class T>
absl::Status convolve_transposed(const KernelContext& context, const WindowAxes& axes,
                                 int64_t groups, const Arrays<T>& arrays) {
  const Sizes weight_shape = context.input(Conv2D::kWeight).shape();
  const auto shape = context.result_shape();
  fill_with_bias(shape, arrays.input(Conv2D::kBias), arrays.result);
  const int64_t channels = weight_shape[0] / groups;
  if (channels == 0) return absl::OkStatus();

  const int64_t filters = weight_shape[1];
  const int64_t rows = filters * axes.total(&WindowAxis::taps);
  const int64_t columns = axes.total(&WindowAxis::positions);
  Tensor owner;
  COCO_ASSIGN_OR_RETURN(T* const weights, scratch<T>(context, weight_shape, owner));
  for (int64_t offset = 0; offset < owner.num_elements(); offset += channels * rows) {
    transpose_matrix(channels, rows, arrays.input(Conv2D::kWeight) + offset, weights + offset);
  }
  Tensor buffer;
  COCO_ASSIGN_OR_RETURN(T* const patches, scratch<T>(rows * tile_width(rows, columns), buffer));
  for (int64_t i = 0; i < shape[0] * groups; ++i) {
    const T* input = arrays.input(Conv2D::kInput) + i * channels * columns;
    const T* weight = weights + i % groups * channels * rows;
    T* image = arrays.result + i * filters * axes.total(&WindowAxis::input);
    for_each_tile(rows, columns, patches, [&](IndexRange tile) {
      multiply_add<T>(rows, channels, tile.size(), {weight, channels},
                      {input + tile.begin, columns}, {patches, tile.size()});
      for_each_patch_element(axes, filters, tile,
                             [=](int64_t patch, int64_t pixel) { image[pixel] += patches[patch]; });
    });
  }
  return absl::OkStatus();
}

absl::Status conv_transpose(KernelContext& context, const WindowAxes& axes, int64_t groups) {
  return compute_widened<kFloatTypes>(
      context, [&](auto arrays) { return convolve_transposed(context, axes, groups, arrays); });
}

template <class Attributes>
absl::Status conv_transpose(KernelContext& context, const Attributes& attributes) {
  WindowAxes axes(Sliding(attributes), context.result_shape(),
                  context.input(Conv2D::kWeight).shape(), context.input(Conv2D::kInput).shape());
  if (attributes.auto_pad != AutoPad::kExplicit || !attributes.output_shape.empty()) {
    WindowAxis* axis = &axes[axes.size() - attributes.output_padding.size()];
    for (const int64_t extra : attributes.output_padding)
      axis++->pad_to_fit(attributes.auto_pad, extra);
  }
  return conv_transpose(context, axes, attributes.group);
}

}  // namespace

template <>
absl::Status cpu_kernel<Conv1D>(KernelContext& context) {
  return conv(context, context.attributes<Conv1D>());
}
template <>
absl::Status cpu_kernel<Conv2D>(KernelContext& context) {
  return conv(context, context.attributes<Conv2D>());
}
template <>
absl::Status cpu_kernel<Conv3D>(KernelContext& context) {
  return conv(context, context.attributes<Conv3D>());
}

template <>
absl::Status cpu_kernel<ConvTranspose1D>(KernelContext& context) {
  return conv_transpose(context, context.attributes<ConvTranspose1D>());
}
template <>
absl::Status cpu_kernel<ConvTranspose2D>(KernelContext& context) {
  return conv_transpose(context, context.attributes<ConvTranspose2D>());
}
template <>
absl::Status cpu_kernel<ConvTranspose3D>(KernelContext& context) {
  return conv_transpose(context, context.attributes<ConvTranspose3D>());
}

}  // namespace coco::internal
