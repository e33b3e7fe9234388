#include "coco/ir/ops/resize.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/cpu/internal/kernels/conversion.h"
#include "coco/ir/cpu/internal/loops/strided_copy.h"
#include "coco/ir/cpu/internal/loops/strides.h"
#include "coco/ir/ops/internal/operands/parameter_operands.h"

namespace coco::internal {
namespace {

using Attributes = Resize::Attributes;

// One axis of a Resize, which is separable.
struct ResizedAxis {
  // Where in the input `index` of the result lies.
  double source(int64_t index, CoordinateTransform transform) const {
    const auto i = static_cast<double>(index);
    const auto size = static_cast<double>(from);
    const auto last = static_cast<double>(to - 1);
    const double centred = (i + 0.5) * size / width - 0.5;
    switch (transform) {
      case CoordinateTransform::kHalfPixel:
        break;
      case CoordinateTransform::kHalfPixelSymmetric:
        return centred + size / 2 * (1 - static_cast<double>(to) / width);
      case CoordinateTransform::kPytorchHalfPixel:
        return to > 1 ? centred : 0;
      case CoordinateTransform::kAlignCorners:
        return to > 1 ? i * (size - 1) / last : 0;
      case CoordinateTransform::kAsymmetric:
        return i * size / width;
      case CoordinateTransform::kTfCropAndResize:
        // In f32 like the region itself, so that its end is not rounded to just outside.
        return static_cast<float>((size - 1) * (start + (end - start) * (to > 1 ? i / last : 0.5)));
    }
    return centred;
  }
  bool is_inside(double x) const { return x >= 0 && x <= static_cast<double>(from - 1); }
  int64_t clamped(double x) const {
    return std::clamp<int64_t>(convert_element<int64_t>(x), 0, from - 1);
  }

  size_t axis = 0;
  int64_t from = 0;
  int64_t to = 0;
  double width = 0;  // `to`, before it was rounded.
  double start = 0;
  double end = 1;
};

// Those that change. The ones that shrink come first, so that no step is larger than both ends.
absl::StatusOr<std::vector<ResizedAxis>> resized_axes(const KernelContext& context) {
  const Attributes& attributes = context.attributes<Resize>();
  const auto numbers = [&](size_t index) {
    return context.has(index) ? numbers_in(context.input(index)) : std::vector<double>();
  };
  const Sizes shape = context.input(Resize::kX).shape();
  const size_t count = attributes.axes.empty() ? shape.size() : attributes.axes.size();
  std::vector<ResizedAxis> axes(count);
  Strides from;
  for (size_t i = 0; i < count; ++i) {
    axes[i].axis = attributes.axes.empty() ? i : from_front(attributes.axes[i], shape.size());
    from.push_back(shape[axes[i].axis]);
  }
  std::vector<double> scales = numbers(Resize::kScales);
  if (scales.empty() && attributes.keep_aspect_ratio_policy != AspectRatioPolicy::kStretch) {
    scales.assign(count, common_scale(from, context.input(Resize::kSizes).values<int64_t>(),
                                      attributes.keep_aspect_ratio_policy));
  }
  const bool crops =
      attributes.coordinate_transformation_mode == CoordinateTransform::kTfCropAndResize;
  const std::vector<double> roi = numbers(Resize::kRoi);
  std::vector<ResizedAxis> changed;
  for (size_t i = 0; i < count; ++i) {
    ResizedAxis& axis = axes[i];
    axis.from = from[i];
    axis.to = context.result_shape()[axis.axis];
    if (axis.from == 0)
      return error("axis ", axis.axis, " is empty, expected elements to resample");
    axis.width =
        scales.empty() ? static_cast<double>(axis.to) : scales[i] * static_cast<double>(axis.from);
    if (crops) {
      axis.start = roi[i];
      axis.end = roi[count + i];
    }
    if (axis.width != static_cast<double>(axis.from) || axis.start != 0 || axis.end != 1) {
      changed.push_back(axis);
    }
  }
  std::partition(changed.begin(), changed.end(),
                 [](const ResizedAxis& axis) { return axis.to < axis.from; });
  return changed;
}

double nearest(double x, NearestMode mode) {
  // A scale such as 1/3 is only as exact as an f32, and 1 divided by it is meant to be 3.
  if (std::abs(x) < 0x1p20) x = static_cast<float>(x);
  if (mode == NearestMode::kRoundPreferFloor) return std::ceil(x - 0.5);
  if (mode == NearestMode::kRoundPreferCeil) return std::floor(x + 0.5);
  return mode == NearestMode::kFloor ? std::floor(x) : std::ceil(x);
}

// Of an element at distance `d`, which is within the filter's radius.
double weight_at(double d, const Attributes& attributes) {
  if (attributes.mode == ResizeMode::kLinear) return 1 - d;
  const double a = attributes.cubic_coeff_a;
  return d <= 1 ? ((a + 2) * d - (a + 3)) * d * d + 1 : a * (d - 1) * (d - 2) * (d - 2);
}

// Calls f(index, weight) for each element that is blended at `x`. The weights are relative.
template <class F>
void for_each_blended(double x, const ResizedAxis& axis, const Attributes& attributes, F f) {
  const double shrink =
      attributes.antialias ? std::min(axis.width / static_cast<double>(axis.from), 1.0) : 1;
  const double radius = (attributes.mode == ResizeMode::kLinear ? 1 : 2) / shrink;
  for (auto i = static_cast<int64_t>(std::ceil(x - radius)); static_cast<double>(i) < x + radius;
       ++i) {
    const auto at = static_cast<double>(i);
    const double weight = weight_at(std::abs(at - x) * shrink, attributes);
    if (weight == 0 || (attributes.exclude_outside && !axis.is_inside(at))) continue;
    f(axis.clamped(at), weight);
  }
}

// Fills `result` with `x` resized along one axis. Unless the mode is nearest, both hold f64.
void resample(const Tensor& x, int64_t size, const ResizedAxis& axis, const Attributes& attributes,
              void* result) {
  const AroundAxis in(x.shape(), static_cast<int64_t>(axis.axis));
  AroundAxis out = in;
  out.size = axis.to;
  const CoordinateTransform transform = attributes.coordinate_transformation_mode;
  for (int64_t i = 0; i < axis.to; ++i) {
    double source = axis.source(i, transform);
    if (transform == CoordinateTransform::kTfCropAndResize && !axis.is_inside(source)) source = 0;
    if (attributes.mode == ResizeMode::kNearest) {
      const int64_t index = axis.clamped(nearest(source, attributes.nearest_mode));
      for (int64_t o = 0; o < in.outer; ++o) {
        copy_run(size, in.inner, &x.bytes()[in.offset(o, index, 0) * size], 1,
                 static_cast<char*>(result) + out.offset(o, i, 0) * size);
      }
      continue;
    }
    double total = 0;
    for_each_blended(source, axis, attributes,
                     [&](int64_t /*index*/, double weight) { total += weight; });
    const double* values = x.values<double>().data();
    auto* sums = static_cast<double*>(result);
    in.for_each_line([&](int64_t o, int64_t j) { sums[out.offset(o, i, j)] = 0; });
    for_each_blended(source, axis, attributes, [&](int64_t index, double weight) {
      const double share = weight / total;
      in.for_each_line([&](int64_t o, int64_t j) {
        sums[out.offset(o, i, j)] += share * values[in.offset(o, index, j)];
      });
    });
  }
}

// Puts `value` wherever a crop reaches outside the input.
void extrapolate(const Tensor& value, Sizes shape, const ResizedAxis& axis, void* result) {
  const auto size = static_cast<int64_t>(value.bytes().size());
  const AroundAxis out(shape, static_cast<int64_t>(axis.axis));
  for (int64_t i = 0; i < axis.to; ++i) {
    if (axis.is_inside(axis.source(i, CoordinateTransform::kTfCropAndResize))) continue;
    for (int64_t o = 0; o < out.outer; ++o) {
      copy_run(size, out.inner, value.bytes().data(), 0,
               static_cast<char*>(result) + out.offset(o, i, 0) * size);
    }
  }
}

}  // namespace

template <>
absl::Status cpu_kernel<Resize>(KernelContext& context) {
  const Attributes& attributes = context.attributes<Resize>();
  if (num_elements(context.result_shape()) == 0) return context.allocate().status();
  COCO_ASSIGN_OR_RETURN(const std::vector<ResizedAxis> axes, resized_axes(context));
  Tensor x = context.input(Resize::kX);
  if (attributes.mode != ResizeMode::kNearest) {
    if (!kFloatTypes.contains(x.dtype())) {
      return absl::UnimplementedError(absl::StrCat("found elements of ", to_string(x.dtype()),
                                                   ", expected floats unless the mode is nearest"));
    }
    COCO_ASSIGN_OR_RETURN(x, converted(context, x, DType::kF64));
  }
  COCO_ASSIGN_OR_RETURN(const int64_t size, element_size(x.dtype()));
  Strides shape(x.shape().begin(), x.shape().end());
  void* data = nullptr;
  for (const ResizedAxis& axis : axes) {
    shape[axis.axis] = axis.to;
    COCO_ASSIGN_OR_RETURN(Tensor next, context.allocate_scratch(x.dtype(), shape, &data));
    resample(x, size, axis, attributes, data);
    x = std::move(next);
  }
  if (attributes.coordinate_transformation_mode == CoordinateTransform::kTfCropAndResize) {
    COCO_ASSIGN_OR_RETURN(
        const Tensor value,
        converted(context, Tensor::scalar(attributes.extrapolation_value), x.dtype()));
    for (const ResizedAxis& axis : axes) extrapolate(value, shape, axis, data);
  }
  return set_converted_result(context, 0, x);
}

}  // namespace coco::internal
