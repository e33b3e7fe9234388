// Convolution, written once for 1 to 3 spatial axes.
#ifndef COCO_IR_OPS_CONV_H_
#define COCO_IR_OPS_CONV_H_

#include <array>
#include <vector>

#include "coco/ir/ops/internal/pure_op.h"
#include "coco/ir/ops/window.h"

namespace coco {
namespace internal {
absl::StatusOr<Type> infer_conv(const TypeContext& context, const Sliding& sliding, int64_t group);
absl::StatusOr<Type> infer_conv_transpose(const TypeContext& context, const Sliding& sliding,
                                          int64_t group, Sizes output_padding, Sizes output_shape);
}  // namespace internal

// input [N, C, spatial...], weight [O, C / group, window...], bias [O] -> [N, O, positions...]
template <size_t Rank>
struct Conv : internal::PureOp<Conv<Rank>> {
  static constexpr const char* kName =
      std::array{"coco.Conv1D", "coco.Conv2D", "coco.Conv3D"}[Rank - 1];
  static constexpr char kOperands[] = "input, weight, bias?";
  enum Operand { kInput, kWeight, kBias };
  struct Attributes {
    Stride<Rank> stride;
    Padding<Rank> padding;
    Dilation<Rank> dilation;
    int64_t group = 1;
    AutoPad auto_pad = AutoPad::kExplicit;
    COCO_ATTRIBUTES(stride, padding, dilation, group, auto_pad);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes) {
    return internal::infer_conv(context, internal::Sliding(attributes), attributes.group);
  }

  using Interfaces = Implements<AxisMap, SlidingWindow, Weights, Work>;
  std::optional<AxisMap> axis_map() const;
  std::optional<SlidingWindow> sliding_window() const;
  std::optional<Weights> weights() const;
  std::optional<Work> work() const;
};

// The adjoint of Conv: each element of the input adds a window to the result, which `padding`
// crops. input [N, C, spatial...], weight [C, O / group, window...], bias [O] -> [N, O, larger...]
template <size_t Rank>
struct ConvTranspose : internal::PureOp<ConvTranspose<Rank>> {
  static constexpr const char* kName =
      std::array{"coco.ConvTranspose1D", "coco.ConvTranspose2D", "coco.ConvTranspose3D"}[Rank - 1];
  static constexpr char kOperands[] = "input, weight, bias?";
  enum Operand { kInput, kWeight, kBias };
  struct Attributes {
    Stride<Rank> stride;
    Padding<Rank> padding;
    Dilation<Rank> dilation;
    int64_t group = 1;
    AutoPad auto_pad = AutoPad::kExplicit;  // kSame* makes the result input * stride long.
    PerAxis<struct OutputPaddingTag, Rank, 0> output_padding;  // Added after each axis.
    std::vector<int64_t> output_shape;  // If given, the spatial sizes, which decide the padding.
    COCO_ATTRIBUTES(stride, padding, dilation, group, auto_pad, output_padding, output_shape);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes) {
    return internal::infer_conv_transpose(context, internal::Sliding(attributes), attributes.group,
                                          attributes.output_padding, attributes.output_shape);
  }

  using Interfaces = Implements<AxisMap, SlidingWindow, Weights, Work>;
  std::optional<AxisMap> axis_map() const;
  std::optional<SlidingWindow> sliding_window() const;
  std::optional<Weights> weights() const;
  std::optional<Work> work() const;
};

using Conv1D = Conv<1>;
using Conv2D = Conv<2>;
using Conv3D = Conv<3>;
using ConvTranspose1D = ConvTranspose<1>;
using ConvTranspose2D = ConvTranspose<2>;
using ConvTranspose3D = ConvTranspose<3>;

namespace internal {
using ConvOps = OpList<Conv1D, Conv2D, Conv3D, ConvTranspose1D, ConvTranspose2D, ConvTranspose3D>;
}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_CONV_H_
