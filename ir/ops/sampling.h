// Ops that read an image between its pixels, at places that another operand gives.
#ifndef COCO_IR_OPS_SAMPLING_H_
#define COCO_IR_OPS_SAMPLING_H_

#include <optional>

#include "coco/ir/ops/internal/pure_op.h"
#include "coco/ir/ops/window.h"

namespace coco {

enum class GridInterpolation : uint8_t { kLinear, kNearest, kCubic };
constexpr const char* enum_names(GridInterpolation /*unused*/) { return "linear, nearest, cubic"; }

// What lies outside the image.
enum class GridPadding : uint8_t { kZeros, kBorder, kReflection };
constexpr const char* enum_names(GridPadding /*unused*/) { return "zeros, border, reflection"; }

// x [N, C, spatial...], grid [N, positions..., axes] -> [N, C, positions...], for 1 to 3 axes.
// A point of the grid gives the last axis first, and the image reaches from -1 to 1.
struct GridSample : internal::PureOp<GridSample> {
  static constexpr char kName[] = "coco.GridSample";
  static constexpr char kOperands[] = "x, grid";
  enum Operand { kX, kGrid };
  struct Attributes {
    GridInterpolation mode = GridInterpolation::kLinear;
    GridPadding padding_mode = GridPadding::kZeros;
    bool align_corners = false;  // -1 and 1 are the centres of the outer pixels, not their edges.
    COCO_ATTRIBUTES(mode, padding_mode, align_corners);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context);
};

// The grid with which GridSample applies a matrix to each image. `size` is that of its result.
// theta [N, 2, 3] or [N, 3, 4], size [N, C, spatial...] -> [N, spatial..., 2 or 3]
struct AffineGrid : internal::PureOp<AffineGrid> {
  static constexpr char kName[] = "coco.AffineGrid";
  static constexpr char kOperands[] = "theta, size";
  enum Operand { kTheta, kSize };
  struct Attributes {
    bool align_corners = false;
    COCO_ATTRIBUTES(align_corners);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context);
};

// A Conv2D whose every tap is moved by its own offset, and scaled by its own mask. With K taps:
// offset [N, offset_group * K * 2, positions...], down and then across, and mask [N,
// offset_group * K, positions...]
struct DeformConv2D : internal::PureOp<DeformConv2D> {
  static constexpr char kName[] = "coco.DeformConv2D";
  static constexpr char kOperands[] = "input, weight, offset, bias?, mask?";
  enum Operand { kInput, kWeight, kOffset, kBias, kMask };
  struct Attributes {
    Stride2D stride;
    Padding2D padding;
    Dilation2D dilation;
    int64_t group = 1;
    int64_t offset_group = 1;
    COCO_ATTRIBUTES(stride, padding, dilation, group, offset_group);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);

  using Interfaces = Implements<Weights, Work>;
  std::optional<Weights> weights() const;
  std::optional<Work> work() const;
};

namespace internal {
using SamplingOps = OpList<GridSample, AffineGrid, DeformConv2D>;
}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_SAMPLING_H_
