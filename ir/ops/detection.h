// Ops on the boxes that an object detector proposes.
#ifndef COCO_IR_OPS_DETECTION_H_
#define COCO_IR_OPS_DETECTION_H_

#include <optional>

#include "coco/ir/ops/internal/pure_op.h"

namespace coco {

// For each image and class, takes the boxes from the best score down, and drops each that overlaps
// one already taken by more than `iou_threshold`. Among equal scores the earlier box is better.
// boxes [N, B, 4], scores [N, C, B] -> rows of image, class and box, i64[?, 3]
struct NonMaxSuppression : internal::PureOp<NonMaxSuppression> {
  static constexpr char kName[] = "coco.NonMaxSuppression";
  static constexpr char kOperands[] =
      "boxes, scores, max_per_class?, iou_threshold?, score_threshold?";
  enum Operand { kBoxes, kScores, kMaxPerClass, kIouThreshold, kScoreThreshold };
  struct Attributes {
    bool center_point_box = false;  // A box is a centre and a size, and not two corners.
    COCO_ATTRIBUTES(center_point_box);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context);

  using Interfaces = Implements<Work>;
  std::optional<Work> work() const;
};

// kMax takes the largest of the weighted pixels that make up the samples, as ONNX's runtimes do.
enum class RoiPooling : uint8_t { kAverage, kMax };
constexpr const char* enum_names(RoiPooling /*unused*/) { return "avg, max"; }

// With kOutputHalfPixel a region is not moved by half a pixel, and is at least one pixel large.
enum class RoiTransform : uint8_t { kHalfPixel, kOutputHalfPixel };
constexpr const char* enum_names(RoiTransform /*unused*/) {
  return "half_pixel, output_half_pixel";
}

// Cuts each region into bins, and pools bilinear samples of each. A region is x1, y1, x2, y2.
// x [N, C, H, W], regions [R, 4], images i64[R] -> [R, C, output_height, output_width]
struct RoiAlign : internal::PureOp<RoiAlign> {
  static constexpr char kName[] = "coco.RoiAlign";
  static constexpr char kOperands[] = "x, regions, images";
  enum Operand { kX, kRegions, kImages };
  struct Attributes {
    int64_t output_height = 1;
    int64_t output_width = 1;
    int64_t sampling_ratio = 0;  // Samples along each side of a bin. 0 gives one for each pixel.
    float spatial_scale = 1;     // From the regions' units to pixels.
    RoiPooling mode = RoiPooling::kAverage;
    RoiTransform coordinate_transformation_mode = RoiTransform::kHalfPixel;
    COCO_ATTRIBUTES(output_height, output_width, sampling_ratio, spatial_scale, mode,
                    coordinate_transformation_mode);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);

  using Interfaces = Implements<Work>;
  std::optional<Work> work() const;
};

// The maximum of each bin of each region, in whole pixels, or 0 for an empty bin. A region is its
// image, x1, y1, x2, y2. x [N, C, H, W], regions [R, 5] -> [R, C, pooled_shape...]
struct MaxRoiPool : internal::PureOp<MaxRoiPool> {
  static constexpr char kName[] = "coco.MaxRoiPool";
  static constexpr char kOperands[] = "x, regions";
  enum Operand { kX, kRegions };
  struct Attributes {
    PerAxis<struct PooledShapeTag, 2, 1> pooled_shape;
    float spatial_scale = 1;
    COCO_ATTRIBUTES(pooled_shape, spatial_scale);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);

  using Interfaces = Implements<Work>;
  std::optional<Work> work() const;
};

namespace internal {
using DetectionOps = OpList<NonMaxSuppression, RoiAlign, MaxRoiPool>;
}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_DETECTION_H_
