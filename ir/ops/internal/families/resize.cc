#include "coco/ir/ops/resize.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/interfaces.h"
#include "coco/ir/ops/internal/operands/axes.h"
#include "coco/ir/ops/internal/operands/parameter_operands.h"

namespace coco {
namespace {

// The number of entries in a list, which is 0 if it is absent.
Dim length(const TypeContext& context, size_t index) {
  if (!context.has(index)) return 0;
  return context.type(index).has_rank() ? product(context.type(index).shape()) : Dim();
}

absl::StatusOr<Dim> scaled(const Dim& size, float scale) {
  if (!(scale > 0)) return error("a scale is ", scale, ", expected more than 0");
  // A scale such as 2 or 0.75 is a small fraction, which also applies to a symbol.
  constexpr int64_t kDenominator = 64;
  if (const float parts = scale * kDenominator; parts == std::floor(parts) && parts < 0x1p24F) {
    const int64_t common = std::gcd(static_cast<int64_t>(parts), kDenominator);
    return floor_div(size * (static_cast<int64_t>(parts) / common), kDenominator / common);
  }
  if (!size.is_static()) return Dim();
  // In f32, where 10 * 0.7 is 7.
  return internal::size_from(static_cast<float>(size.value()) * scale, "a scaled size");
}

absl::StatusOr<Shape> fitted(const Shape& from, Shape to, AspectRatioPolicy policy) {
  if (policy == AspectRatioPolicy::kStretch) return to;
  std::vector<int64_t> sizes;
  std::vector<int64_t> bounds;
  for (size_t i = 0; i < from.size(); ++i) {
    if (!from[i].is_static() || !to[i].is_static()) return Shape(from.size());
    sizes.push_back(from[i].value());
    bounds.push_back(to[i].value());
  }
  const double scale = internal::common_scale(sizes, bounds, policy);
  for (size_t i = 0; i < from.size(); ++i) {
    const double size = std::round(scale * static_cast<double>(sizes[i]));
    COCO_ASSIGN_OR_RETURN(to[i], internal::size_from(size, "a scaled size"));
  }
  return to;
}

// The new sizes of the axes that are resized, given the old.
absl::StatusOr<Shape> resized(const TypeContext& context, Shape from, AspectRatioPolicy policy) {
  const auto count = static_cast<int64_t>(from.size());
  const bool has_scales = never_equal(length(context, Resize::kScales), 0);
  const bool has_sizes = never_equal(length(context, Resize::kSizes), 0);
  if (!has_scales && !has_sizes) return Shape(count);
  const size_t given = has_scales ? Resize::kScales : Resize::kSizes;
  if (never_equal(length(context, given), count)) {
    return context.mismatch(given, count, " entries, one for each axis");
  }
  if (has_sizes) {
    COCO_ASSIGN_OR_RETURN(const auto sizes, internal::sizes_operand(context, Resize::kSizes));
    return sizes ? fitted(from, *sizes, policy) : Shape(count);
  }
  const Tensor* scales = context.constant(Resize::kScales);
  if (!scales || scales->type() != Type(DType::kF32, {count})) {
    COCO_RETURN_IF_ERROR(context.shape(Resize::kScales, 1).status());
    return Shape(count);
  }
  for (int64_t i = 0; i < count; ++i) {
    COCO_ASSIGN_OR_RETURN(from[i], scaled(from[i], scales->values<float>()[i]));
  }
  return from;
}

}  // namespace

absl::StatusOr<Type> Resize::infer(const TypeContext& context, const Attributes& attributes) {
  COCO_RETURN_IF_ERROR(context.dtype(kFloatTypes, {kRoi}).status());
  COCO_RETURN_IF_ERROR(context.dtype({DType::kF32}, {kScales}).status());
  COCO_RETURN_IF_ERROR(context.dtype({DType::kI64}, {kSizes}).status());
  const Dim scales = length(context, kScales);
  const Dim sizes = length(context, kSizes);
  if ((scales == 0 && sizes == 0) || (never_equal(scales, 0) && never_equal(sizes, 0))) {
    return error("found ", scales == 0 ? "neither scales nor" : "both scales and",
                 " sizes, expected one of them");
  }
  const Type& x = context.type(kX);
  if (!x.has_rank()) return Type::unranked(x.dtype());

  COCO_ASSIGN_OR_RETURN(auto axes, resolve_axes("axes", attributes.axes, x.rank()));
  for (size_t axis = 0; attributes.axes.empty() && axis < x.rank(); ++axis) axes.push_back(axis);
  if (attributes.coordinate_transformation_mode == CoordinateTransform::kTfCropAndResize &&
      never_equal(length(context, kRoi), 2 * static_cast<int64_t>(axes.size()))) {
    return error("the length of roi is ", length(context, kRoi).to_string(), ", expected ",
                 2 * axes.size(), ", a start and an end for each axis");
  }
  Shape from;
  for (const size_t axis : axes) from.push_back(x.shape()[axis]);
  COCO_ASSIGN_OR_RETURN(const Shape to,
                        resized(context, from, attributes.keep_aspect_ratio_policy));
  Shape shape = x.shape();
  for (size_t i = 0; i < axes.size(); ++i) shape[axes[i]] = to[i];
  return Type(x.dtype(), std::move(shape));
}

double internal::common_scale(Sizes from, Sizes to, AspectRatioPolicy policy) {
  std::optional<double> scale;
  for (size_t i = 0; i < from.size(); ++i) {
    if (from[i] == 0) continue;
    const double own = static_cast<double>(to[i]) / static_cast<double>(from[i]);
    if (!scale || (own < *scale) == (policy == AspectRatioPolicy::kNotLarger)) scale = own;
  }
  return scale.value_or(1);
}

std::optional<AxisMap> Resize::axis_map() const {
  // An axis that keeps its size is still resampled if it is cropped, or its scale is not quite 1.
  const Type& type = operand(kX)->type();
  if (!type.has_rank() || !result()->type().has_rank()) return std::nullopt;
  std::vector<int64_t> axes = attributes().axes;
  if (axes.empty()) axes = internal::axes_from(this, 0);
  const bool crops =
      attributes().coordinate_transformation_mode == CoordinateTransform::kTfCropAndResize;
  const bool has_sizes = operand(kSizes) &&
                         never_equal(operand(kSizes)->type().num_elements(), 0) &&
                         attributes().keep_aspect_ratio_policy == AspectRatioPolicy::kStretch;
  const Tensor* scales = constant_of(operand(kScales));
  const bool has_scales = scales && static_cast<size_t>(scales->num_elements()) == axes.size();
  std::vector<int64_t> resampled;
  for (size_t i = 0; i < axes.size(); ++i) {
    const size_t axis = *resolve_axis(axes[i], type.rank());
    const bool is_kept = has_scales ? scales->values<float>()[i] == 1
                                    : has_sizes && certainly_equal(type.shape()[axis],
                                                                   result()->type().shape()[axis]);
    if (crops || !is_kept) resampled.push_back(axes[i]);
  }
  std::optional<AxisMap> map = AxisMap::aligned(this, 1, resampled);
  // Runtimes have these kernels only for channels that come first.
  if (attributes().mode == ResizeMode::kCubic || attributes().antialias ||
      (attributes().mode == ResizeMode::kLinear && type.rank() > 4))
    return map;
  if (!attributes().axes.empty()) return internal::named(map, {"axes"});
  return internal::named(map, {"", {}, {kRoi, kScales, kSizes}});
}

}  // namespace coco
