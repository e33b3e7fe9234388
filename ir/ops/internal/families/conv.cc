#include "coco/ir/ops/conv.h"

#include <utility>

#include "coco/ir/graph/interfaces.h"
#include "coco/ir/ops/internal/operands/axes.h"
#include "coco/ir/ops/internal/operands/convolution.h"

namespace coco::internal {

absl::StatusOr<Type> infer_conv(const TypeContext& context, const Sliding& sliding, int64_t group) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kFloatTypes));
  COCO_ASSIGN_OR_RETURN(Shape shape,
                        convolved_shape(context, sliding, group, Conv2D::kWeight, Conv2D::kBias));
  return Type(dtype, std::move(shape));
}

absl::StatusOr<Type> infer_conv_transpose(const TypeContext& context, const Sliding& sliding,
                                          int64_t group, Sizes output_padding, Sizes output_shape) {
  const size_t rank = sliding.rank();
  COCO_RETURN_IF_ERROR(sliding.validate());
  COCO_RETURN_IF_ERROR(check_at_least("output_padding", output_padding, 0));
  if (group < 1) return error("group is ", group, ", expected at least 1");
  if (!output_shape.empty() && output_shape.size() != rank) {
    return error("output_shape has ", count_of(output_shape.size(), "size"), ", expected ", rank);
  }
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kFloatTypes));
  COCO_ASSIGN_OR_RETURN(Shape shape, context.shape(Conv2D::kInput, rank + 2));
  COCO_ASSIGN_OR_RETURN(const Shape weight, context.shape(Conv2D::kWeight, rank + 2));

  if (never_equal(shape[1], weight[0])) {
    return context.mismatch(Conv2D::kInput, weight[0].to_string(), " channels for weight ",
                            to_string(weight));
  }
  if (weight[0].is_static() && weight[0].value() % group != 0) {
    return context.mismatch(Conv2D::kWeight, "its input channels to be a multiple of group ",
                            group);
  }
  shape[1] = weight[1] * group;
  COCO_RETURN_IF_ERROR(check_bias(context, Conv2D::kBias, shape[1]));
  for (size_t axis = 0; axis < rank; ++axis) {
    if (weight[axis + 2] == 0) return context.mismatch(Conv2D::kWeight, "a window of at least 1");
    Dim& size = shape[axis + 2];
    const Dim span = (weight[axis + 2] - 1) * sliding.dilation[axis] + 1;
    const Dim full = (size - 1) * sliding.stride[axis] + span + output_padding[axis];
    if (full.is_overflow()) {
      return error("the result overflows on axis ", axis + 2, ", expected sizes below 2^63");
    }
    if (!output_shape.empty()) {
      size = output_shape[axis];
    } else if (sliding.auto_pad != AutoPad::kExplicit) {
      size = size * sliding.stride[axis];
    } else {
      size = full - sliding.padding[axis] - sliding.padding[rank + axis];
    }
  }
  return Type(dtype, std::move(shape));
}

}  // namespace coco::internal

namespace coco {

namespace {

using internal::convolution_work;
using internal::weight_shape;

AxisMap convolution_axes(size_t spatial_axes, size_t weight_axis, bool is_grouped) {
  using Axis = AxisMap::Axis;
  std::vector<Axis> input = {Axis::parallel(0), Axis::dropped()};
  while (input.size() < spatial_axes + 2) input.push_back(Axis::mixed(input.size()));
  const Axis channels = is_grouped ? Axis::mixed(1) : Axis::parallel(1);
  std::vector<Axis> weight(input.size(), Axis::dropped());
  weight[weight_axis] = channels;
  return {{input, weight, {channels}}};
}

}  // namespace

template <size_t Rank>
std::optional<AxisMap> Conv<Rank>::axis_map() const {
  return convolution_axes(Rank, 0, this->attributes().group > 1);
}

template <size_t Rank>
std::optional<SlidingWindow> Conv<Rank>::sliding_window() const {
  const Shape weight = weight_shape(this->operand(kWeight), Rank);
  SlidingWindow window =
      internal::Sliding(this->attributes()).describe(absl::MakeSpan(weight).subspan(2));
  window.pad_value = 0;
  return window;
}

template <size_t Rank>
std::optional<Weights> Conv<Rank>::weights() const {
  return Weights{kWeight, kBias};
}

template <size_t Rank>
std::optional<Work> Conv<Rank>::work() const {
  return convolution_work(this->result(), weight_shape(this->operand(kWeight), Rank));
}

template <size_t Rank>
std::optional<AxisMap> ConvTranspose<Rank>::axis_map() const {
  return convolution_axes(Rank, 1, this->attributes().group > 1);
}

template <size_t Rank>
std::optional<SlidingWindow> ConvTranspose<Rank>::sliding_window() const {
  const Shape weight = weight_shape(this->operand(kWeight), Rank);
  SlidingWindow window =
      internal::Sliding(this->attributes()).describe(absl::MakeSpan(weight).subspan(2));
  window.is_transposed = true;
  if (!this->attributes().output_shape.empty()) {
    window.padding.clear();
    window.padding_attribute.clear();
  }
  return window;
}

template <size_t Rank>
std::optional<Weights> ConvTranspose<Rank>::weights() const {
  return Weights{kWeight, kBias, /*weight_axis=*/1, /*channel_axis=*/1, this->attributes().group};
}

template <size_t Rank>
std::optional<Work> ConvTranspose<Rank>::work() const {
  return convolution_work(this->operand(kInput), weight_shape(this->operand(kWeight), Rank));
}

template struct Conv<1>;
template struct Conv<2>;
template struct Conv<3>;
template struct ConvTranspose<1>;
template struct ConvTranspose<2>;
template struct ConvTranspose<3>;

}  // namespace coco
