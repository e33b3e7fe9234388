// Resampling.
#ifndef COCO_IR_OPS_RESIZE_H_
#define COCO_IR_OPS_RESIZE_H_

#include <vector>

#include "coco/ir/ops/internal/pure_op.h"

namespace coco {

enum class ResizeMode : uint8_t { kNearest, kLinear, kCubic };
constexpr const char* enum_names(ResizeMode /*unused*/) { return "nearest, linear, cubic"; }

// Where in the input an element of the result lies.
enum class CoordinateTransform : uint8_t {
  kHalfPixel,
  kHalfPixelSymmetric,
  kPytorchHalfPixel,
  kAlignCorners,
  kAsymmetric,
  kTfCropAndResize,
};
constexpr const char* enum_names(CoordinateTransform /*unused*/) {
  return "half_pixel, half_pixel_symmetric, pytorch_half_pixel, align_corners, asymmetric, "
         "tf_crop_and_resize";
}

enum class NearestMode : uint8_t { kRoundPreferFloor, kRoundPreferCeil, kFloor, kCeil };
constexpr const char* enum_names(NearestMode /*unused*/) {
  return "round_prefer_floor, round_prefer_ceil, floor, ceil";
}

// Whether `sizes` are exact, or bounds on a result that is scaled alike on each of `axes`.
enum class AspectRatioPolicy : uint8_t { kStretch, kNotLarger, kNotSmaller };
constexpr const char* enum_names(AspectRatioPolicy /*unused*/) {
  return "stretch, not_larger, not_smaller";
}

// Resamples `axes`, by default all, to `sizes` or by `scales`. Exactly one of those is given and is
// not empty. `roi` has the starts and then the ends for tf_crop_and_resize, as fractions.
struct Resize : internal::PureOp<Resize> {
  static constexpr char kName[] = "coco.Resize";
  static constexpr char kOperands[] = "x, roi?, scales?, sizes?";
  enum Operand { kX, kRoi, kScales, kSizes };
  struct Attributes {
    ResizeMode mode = ResizeMode::kNearest;
    CoordinateTransform coordinate_transformation_mode = CoordinateTransform::kHalfPixel;
    NearestMode nearest_mode = NearestMode::kRoundPreferFloor;
    AspectRatioPolicy keep_aspect_ratio_policy = AspectRatioPolicy::kStretch;
    std::vector<int64_t> axes;
    bool antialias = false;
    bool exclude_outside = false;
    float cubic_coeff_a = -0.75F;
    float extrapolation_value = 0;
    COCO_ATTRIBUTES(mode, coordinate_transformation_mode, nearest_mode, keep_aspect_ratio_policy,
                    axes, antialias, exclude_outside, cubic_coeff_a, extrapolation_value);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);

  using Interfaces = Implements<AxisMap>;
  std::optional<AxisMap> axis_map() const;
};

namespace internal {

// The one scale that takes `from` to within, or to at least, `to`. Axes of size 0 have no say.
double common_scale(Sizes from, Sizes to, AspectRatioPolicy policy);

}  // namespace internal

namespace internal {
using ResizeOps = OpList<Resize>;
}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_RESIZE_H_
