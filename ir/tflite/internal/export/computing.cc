// The ops that compute new numbers, in floats or in quantised integers.
#include <algorithm>
#include <cmath>
#include <limits>

#include "coco/ir/graph/known_values.h"
#include "coco/ir/graph/permutation.h"
#include "coco/ir/rewrite/numbers.h"
#include "coco/ir/tflite/internal/export/translator.h"
#include "coco/ir/tflite/internal/operators/operator_table.h"

namespace coco::internal::tflite {
namespace {

constexpr float kUnbounded = std::numeric_limits<float>::infinity();

std::optional<double> only_element(const Value* value) {
  const Tensor* tensor = constant_of(value);
  if (!tensor || tensor->num_elements() != 1 || !kNumberTypes.contains(tensor->dtype()))
    return std::nullopt;
  return to_doubles(*tensor)[0];
}

// Whether a scheme puts the windows on that axis where the op has them.
bool has_same_windows(const SlidingWindow& window, size_t axis, const Dim& input, const Dim& output,
                      PaddingScheme scheme) {
  const int64_t stride = window.stride[axis];
  const int64_t before = window.padding[axis];
  const int64_t after = window.padding[window.size.size() + axis];
  const Dim span = (window.size[axis] - 1) * window.dilation[axis] + 1;
  const bool is_valid = scheme == PaddingScheme::kValid;
  if (!input.is_static() || !output.is_static()) {
    if (window.ceil_mode && stride > 1) return false;
    return is_valid ? before + after == 0
                    : stride == 1 && span == before + after + 1 && before == (before + after) / 2;
  }
  if (is_valid) return before == 0 && output == floor_div(input - span, stride) + 1;
  return output == ceil_div(input, stride) &&
         floor_div(max_of((output - 1) * stride + span - input, 0), 2) == before;
}

// Whether `to` is `from` times a power of two, so that f32 finds the same places at any size.
bool is_doubled(const Dim& from, const Dim& to) {
  for (int64_t factor = 1; from.is_known() && factor <= 1024; factor *= 2) {
    if (to == from * factor) return true;
  }
  return false;
}

// Where TFLite must be told to read, for a Resize of one axis to read there too.
std::optional<CoordinateTransform> resize_transform(const Resize::Attributes& attributes,
                                                    const Dim& from, const Dim& to, bool is_copy) {
  using T = CoordinateTransform;
  T transform = attributes.coordinate_transformation_mode;
  if (transform == T::kHalfPixelSymmetric ||
      (transform == T::kPytorchHalfPixel && always_at_most(2, to)))
    transform = T::kHalfPixel;
  if (transform != T::kHalfPixel && transform != T::kAsymmetric && transform != T::kAlignCorners)
    return std::nullopt;
  if (attributes.mode == ResizeMode::kLinear) return transform;
  const bool is_fixed = from.is_static() && to.is_static();
  const NearestMode own =
      transform == T::kAsymmetric ? NearestMode::kFloor : NearestMode::kRoundPreferCeil;
  if (attributes.nearest_mode == own &&
      (is_fixed ? finds_nearest_exactly(from.value(), to.value(), transform) : is_copy))
    return transform;
  // To repeat each element, no tie has to be broken.
  const bool repeats =
      transform != T::kAlignCorners &&
      (attributes.nearest_mode == own ||
       (transform == T::kHalfPixel && attributes.nearest_mode == NearestMode::kRoundPreferFloor)) &&
      (is_fixed ? from != 0 && to.value() % from.value() == 0 &&
                      finds_nearest_exactly(from.value(), to.value(), T::kHalfPixel)
                : is_doubled(from, to));
  return repeats ? std::optional(T::kHalfPixel) : std::nullopt;
}

}  // namespace

std::optional<std::pair<float, float>> clamp_of(const Op* op) {
  if (isa<ReLU>(op)) return std::pair(0.0F, kUnbounded);
  if (!isa<Clip>(op)) return std::nullopt;
  const auto bound = [&](size_t index, double otherwise) {
    return op->operand(index) ? only_element(op->operand(index)) : otherwise;
  };
  const std::optional<double> min = bound(Clip::kMin, -HUGE_VAL);
  const std::optional<double> max = bound(Clip::kMax, HUGE_VAL);
  if (!min || !max || op->result()->type() != op->operand(0)->type()) return std::nullopt;
  return std::pair(static_cast<float>(*min), static_cast<float>(*max));
}

Scales Translator::scales_of(size_t operand) const {
  if (!integer_ || !integer_->scales_operand(operand)) return {};
  const IntegerScaling& scaling = integer_->scaling;
  if (operand == 0) return made_.dtype == DType::kF32 ? Scales() : Scales::of(scaling.input);
  Scales own = Scales::of(scaling.other);
  if (scaling.channel_scales)
    own = {scaling.channel_scales, *Tensor::zeros(DType::kI64, scaling.channel_scales.shape())};
  if (operand == 1) return own;
  std::vector<float> products(own.scales.values<float>().begin(), own.scales.values<float>().end());
  for (float& product : products) product *= scaling.input.scale;
  return {Tensor::of<float>(own.scales.shape(), products),
          *Tensor::zeros(DType::kI64, own.scales.shape())};
}

Port Translator::weight(Code code) const {
  Port port = scaled(1);
  if (code == Code::kDepthwiseConv2D && port.scales && !port.scales.single()) port.scales.axis = 3;
  const Permutation order = *Permutation::of(weight_order(code));
  const auto* moved = dyn_cast<Transpose>(port.value->producer());
  if (moved && moved->permutation() == order.inverse()) {
    port.value = moved->operand(0);
  } else if (!order.is_identity()) {
    port.form = Port::Form::kTransposed;
    port.numbers = order.to_vector();
  }
  return port;
}

Port Translator::bias(bool is_required) const {
  if (op_->operand(2)) return scaled(2);
  if (!is_required) return {};
  const DType dtype = !integer_                    ? made_.dtype
                      : made_.dtype == DType::kI16 ? DType::kI64
                                                   : DType::kI32;
  return {nullptr,
          Tensor::zeros(dtype, {result_type().shape().back().value()}).value_or(Tensor()),
          {},
          {},
          scales_of(2)};
}

absl::Status Translator::fuse_activation() {
  const std::optional<uint16_t> id = activation_option(made_.entry.code);
  const Op* next = integer_ || !id || !applies_activation(made_.entry.code, made_.dtype)
                       ? nullptr
                       : sole_user(op_->result());
  const auto bounds = integer_ ? std::pair(integer_->scaling.min, integer_->scaling.max)
                      : next   ? clamp_of(next)
                               : std::nullopt;
  if (!bounds || (integer_ && as<ReLU>())) return absl::OkStatus();
  // Integers may not tell two bounds apart.
  const auto has_range = [&](const Clamp& clamp) {
    IntegerScaling other = integer_->scaling;
    other.min = clamp.min;
    other.max = clamp.max;
    return other.range(result_type().dtype()) == integer_->scaling.range(result_type().dtype());
  };
  const absl::Span<const Clamp> all = clamps().first(id ? clamps().size() : 1);
  const Clamp* found = std::find_if(all.begin(), all.end(), [&](const Clamp& clamp) {
    return std::pair(clamp.min, clamp.max) == *bounds;
  });
  if (found == all.end() && integer_) found = std::find_if(all.begin(), all.end(), has_range);
  if (found == all.end())
    return integer_ ? error(name_of(made_.entry.code), " cannot clamp from ", bounds->first, " to ",
                            bounds->second)
                    : absl::OkStatus();
  if (id) options().set(*id, found->activation);
  if (next) made_.outputs[0].value = next->result();
  return absl::OkStatus();
}

absl::Status Translator::set_window(const SlidingWindow& window, AutoPad auto_pad) {
  const WindowOptions ids = WindowOptions::of(made_.entry.code);
  const auto fits = [&](PaddingScheme scheme) {
    for (size_t axis = 0; axis < window.size.size(); ++axis) {
      if (window.padding.empty() || !has_same_windows(window, axis, x()->type().shape()[axis + 1],
                                                      result_type().shape()[axis + 1], scheme))
        return false;
    }
    return true;
  };
  const bool is_valid = fits(PaddingScheme::kValid);
  if (!is_valid && auto_pad != AutoPad::kSameUpper && !fits(PaddingScheme::kSame))
    return error("its padding is neither SAME nor VALID");
  options().set(WindowOptions::kPadding, is_valid ? PaddingScheme::kValid : PaddingScheme::kSame);
  for (size_t axis = 0; axis < window.size.size(); ++axis) {
    constexpr int64_t kLargestStep = WindowOptions::kLargestStep;
    if (std::max(window.stride[axis], window.dilation[axis]) > kLargestStep ||
        !always_at_most(window.size[axis] * window.dilation[axis],
                        is_valid ? std::numeric_limits<int32_t>::max() : 2 * kLargestStep) ||
        !window.size[axis].is_static())
      return error("its window is not fixed, or is too large");
    if (ids.dilation.empty() && window.dilation[axis] != 1) return error("it has a dilation");
    options().set(ids.stride[axis], static_cast<int32_t>(window.stride[axis]));
    if (!ids.dilation.empty())
      options().set(ids.dilation[axis], static_cast<int32_t>(window.dilation[axis]));
    if (!ids.size.empty())
      options().set(ids.size[axis], static_cast<int32_t>(window.size[axis].value()));
  }
  return absl::OkStatus();
}

template <size_t Rank>
absl::Status Translator::conv(const typename Conv<Rank>::Attributes& attributes) {
  const Type& filters = op_->operand(1)->type();
  const std::optional<SlidingWindow> window = SlidingWindow::of(op_);
  if (!window || !filters.is_static()) return error("the shape of its weight is not fixed");
  if (Rank == 3 && attributes.group > 1) return error("CONV_3D has no groups");
  const bool is_depthwise = filters.shape().back() == 1 && !came_from(op_, Code::kConv2D) &&
                            (attributes.group > 1 || came_from(op_, Code::kDepthwiseConv2D));
  const Code code = Rank == 3      ? Code::kConv3D
                    : is_depthwise ? Code::kDepthwiseConv2D
                                   : Code::kConv2D;
  if (integer_ && made_.dtype == DType::kU8 && code == Code::kConv2D && attributes.group > 1)
    return error("it has groups and u8");
  COCO_RETURN_IF_ERROR(begin(code, {scaled(0), weight(code), bias(/*is_required=*/true)}));
  if (code == Code::kDepthwiseConv2D)
    options().set(3, static_cast<int32_t>(filters.shape()[0].value() / attributes.group));
  return set_window(*window, attributes.auto_pad);
}

// The operator is told its result's size, and crops what SAME or VALID would pad for that.
absl::Status Translator::transpose_conv(const ConvTranspose2D::Attributes& attributes) {
  const std::optional<SlidingWindow> window = SlidingWindow::of(op_);
  const Shape& shape = result_type().shape();
  const std::optional<Integers> sizes = as_static(Shape(shape.begin() + 1, shape.end()));
  if (!window || !sizes || !op_->operand(1)->type().is_static() ||
      !x()->type().shape()[1].is_static() || !x()->type().shape()[2].is_static())
    return error("its sizes are not fixed");
  if (attributes.group != 1 || attributes.dilation[0] != 1 || attributes.dilation[1] != 1 ||
      window->padding.empty())
    return error("it has groups or a dilation, or its padding is not explicit");
  const auto fits = [&](PaddingScheme scheme) {
    return has_same_windows(*window, 0, shape[1], x()->type().shape()[1], scheme) &&
           has_same_windows(*window, 1, shape[2], x()->type().shape()[2], scheme);
  };
  if (!fits(PaddingScheme::kValid) && !fits(PaddingScheme::kSame))
    return error("it crops as neither SAME nor VALID does");
  const Integers wanted = {shape[0].is_static() ? shape[0].value() : 0, (*sizes)[0], (*sizes)[1],
                           (*sizes)[2]};
  COCO_RETURN_IF_ERROR(
      begin(Code::kTransposeConv,
            {shape[0].is_static() ? literal(wanted) : Port{x(), {}, Port::Form::kSizes, wanted},
             weight(Code::kTransposeConv), scaled(0), bias(/*is_required=*/true)}));
  const WindowOptions ids = WindowOptions::of(Code::kTransposeConv);
  options().set(WindowOptions::kPadding,
                fits(PaddingScheme::kValid) ? PaddingScheme::kValid : PaddingScheme::kSame);
  for (const size_t axis : {0, 1})
    options().set(ids.stride[axis], static_cast<int32_t>(attributes.stride[axis]));
  return absl::OkStatus();
}

absl::Status Translator::pool(Code code, AutoPad auto_pad, bool counts_padding) {
  const std::optional<SlidingWindow> window = SlidingWindow::of(op_);
  if (!window) return error("its window is not known");
  if (counts_padding && window->padding != Integers(4))
    return error("its divisor counts its padding");
  made_.has_one_scale = code == Code::kMaxPool2D && !integer_;
  COCO_RETURN_IF_ERROR(begin_on_operands(code));
  return set_window(*window, auto_pad);
}

absl::Status Translator::fully_connected() {
  if (!op_->operand(1)->type().is_static()) return error("the shape of its weight is not fixed");
  Port input = scaled(0);
  const auto* rows = sole_producer<Reshape>(x());
  const bool flattens = came_from(rows, Code::kFullyConnected) && x()->type().rank() == 2;
  if (flattens) input.value = rows->operand(0);
  // Without a bias of i64, LiteRT's optimised kernel sums i16 in 32 bits.
  COCO_RETURN_IF_ERROR(begin(Code::kFullyConnected,
                             {input, scaled(1), bias(/*is_required=*/made_.dtype == DType::kI16)}));
  if (x()->type().rank() != 2) options().set(2, true);
  return absl::OkStatus();
}

absl::Status Translator::batch_matmul() {
  COCO_RETURN_IF_ERROR(begin_on_operands(Code::kBatchMatmul));
  for (const uint16_t side : {0, 1}) {
    const Value*& matrix = made_.inputs[side].value;
    Integers swapped = Permutation::identity(matrix->type().rank()).to_vector();
    if (swapped.size() < 2) return error("an operand is a vector");
    std::swap(swapped.back(), swapped[swapped.size() - 2]);
    const auto* moved = sole_producer<Transpose>(matrix);
    if (!moved || moved->permutation() != Permutation::of(swapped)) continue;
    matrix = moved->operand(0);
    options().set(side, true);
  }
  return absl::OkStatus();
}

absl::Status Translator::along_last_axis(Code code, int64_t axis) {
  if (axis != -1 && axis + 1 != static_cast<int64_t>(x()->type().rank()))
    return error("it is not along the last axis");
  COCO_RETURN_IF_ERROR(begin_on_operands(code));
  if (code != Code::kSoftmax) return absl::OkStatus();
  const auto* product = integer_ ? nullptr : sole_producer<Mul>(x());
  const bool has_beta = came_from(product, Code::kSoftmax) && only_element(product->operand(1)) &&
                        product->operand(0)->type() == x()->type();
  if (has_beta) made_.inputs[0].value = product->operand(0);
  options().set(0, static_cast<float>(has_beta ? *only_element(product->operand(1)) : 1));
  return absl::OkStatus();
}

absl::Status Translator::reduction(Code code, const ReductionAttributes& attributes) {
  std::optional<Integers> axes = op_->operand(1) ? numbers(1) : Integers();
  if (!axes) return error("its axes are not fixed");
  if (axes->empty() && !attributes.noop_with_empty_axes)
    axes = Permutation::identity(x()->type().rank()).to_vector();
  if (made_.dtype == DType::kBool)
    code = code == Code::kReduceMax ? Code::kReduceAny : Code::kReduceAll;
  made_.has_one_scale = op_->kind().has(kKeepsValues);
  COCO_RETURN_IF_ERROR(begin(code, {scaled(0), literal(*axes)}));
  options().set(0, attributes.keepdims);
  return absl::OkStatus();
}

absl::Status Translator::resize(const Resize::Attributes& attributes) {
  const Shape& from = x()->type().shape();
  const Shape& to = result_type().shape();
  if (attributes.mode == ResizeMode::kCubic || attributes.antialias ||
      attributes.keep_aspect_ratio_policy != AspectRatioPolicy::kStretch)
    return error("it is cubic, is antialiased, or keeps an aspect ratio");
  const bool has_two_sizes = attributes.axes == Integers{1, 2} && op_->operand(Resize::kSizes) &&
                             op_->operand(Resize::kSizes)->type().num_elements() == 2;
  if (from.size() != 4 ||
      (!has_two_sizes && (!from[0].is_known() || from[0] != to[0] || from[3] != to[3])))
    return error("it is not over the middle axes of four");
  const bool is_fixed = to[1].is_static() && to[2].is_static();
  if (!is_fixed && !has_two_sizes) return error("its sizes are not fixed");
  // The operator finds its scales from its sizes.
  const Value* factors = op_->operand(Resize::kScales);
  if (factors && factors->type().num_elements() != 0) {
    const std::vector<double> scales =
        constant_of(factors) ? to_doubles(*constant_of(factors)) : std::vector<double>();
    if (scales.empty()) return error("its scales are not fixed");
    for (size_t i = 0; i < scales.size(); ++i) {
      const size_t axis =
          attributes.axes.empty() ? i : resolve_axis(attributes.axes[i], 4).value_or(0);
      if (scales[i] != 1 && (!from[axis].is_static() || !to[axis].is_static() ||
                             scales[i] * static_cast<double>(from[axis].value()) !=
                                 static_cast<double>(to[axis].value())))
        return error("a scale is not the ratio of the sizes");
    }
  }
  const bool is_copy = came_from(op_, Code::kResizeNearestNeighbor);
  const std::optional<CoordinateTransform> transform =
      resize_transform(attributes, from[1], to[1], is_copy);
  const bool is_linear = attributes.mode == ResizeMode::kLinear;
  if (!transform || transform != resize_transform(attributes, from[2], to[2], is_copy))
    return error("TFLite would read at other places");
  if (integer_ && (!is_linear || !op_->operand(Resize::kSizes) ||
                   transform != attributes.coordinate_transformation_mode))
    return error("it is not linear to given sizes, so it would round differently");
  made_.has_one_scale = !is_linear;
  COCO_RETURN_IF_ERROR(begin(is_linear ? Code::kResizeBilinear : Code::kResizeNearestNeighbor,
                             {scaled(0), is_fixed && (!has_two_sizes || numbers(Resize::kSizes))
                                             ? literal({to[1].value(), to[2].value()})
                                             : indices(op_->operand(Resize::kSizes))}));
  options().set(is_linear ? 2 : 0, transform == CoordinateTransform::kAlignCorners);
  options().set(is_linear ? 3 : 1, transform == CoordinateTransform::kHalfPixel);
  return absl::OkStatus();
}

absl::Status Translator::clamp() {
  const auto bounds = integer_
                          ? std::pair(std::max(integer_->scaling.min, 0.0F), integer_->scaling.max)
                          : clamp_of(op_);
  if (bounds == std::pair(0.0F, 1.0F) && !integer_) return begin(Code::kRelu0To1, {scaled(0)});
  for (const Clamp& clamp : clamps().subspan(1)) {
    if (bounds == std::pair(clamp.min, clamp.max)) return begin(clamp.code, {scaled(0)});
  }
  return error("its bounds are not those of an activation");
}

absl::Status Translator::dequantize() {
  const auto& attributes = *as<DequantizeLinear>();
  const Tensor* scales = constant_of(op_->operand(DequantizeLinear::kScale));
  const Value* zero_points = op_->operand(DequantizeLinear::kZeroPoint);
  if (!scales || scales->dtype() != DType::kF32 || result_type().dtype() != DType::kF32 ||
      scales->num_elements() == 0 || attributes.block_size != 0 ||
      (zero_points && !constant_of(zero_points)) || !kQuantizedTypes.contains(made_.dtype))
    return error("it does not take i8, u8 or i16 to f32 by constant scales without blocks");
  const std::vector<double> given =
      zero_points ? to_doubles(*constant_of(zero_points)) : std::vector<double>();
  Integers points(given.begin(), given.end());
  const int64_t count = scales->num_elements();
  points.resize(count);
  if (made_.dtype == DType::kI16 && (count > 1 || points[0] != 0))
    return error("it has i16 with a zero point, or several scales");
  const auto axis = static_cast<int32_t>(
      count == 1 ? 0 : resolve_axis(attributes.axis, x()->type().rank()).value_or(0));
  return begin(
      Code::kDequantize,
      {{x(), {}, {}, {}, {*scales->reshape({count}), Tensor::of<int64_t>({count}, points), axis}}});
}

absl::Status Translator::division() {
  const auto* bounded = sole_producer<Max>(op_->operand(1));
  const auto* norm =
      bounded && bounded->num_operands() == 2 && only_element(bounded->operand(1)) == kLeastL2Norm
          ? sole_producer<ReduceL2>(bounded->operand(0))
          : nullptr;
  if (norm && norm->operand(0) == x() && norm->attributes().keepdims &&
      result_type() == x()->type() && as_static(operand_integers(norm, 1)) == Integers{-1})
    return begin(Code::kL2Normalization, {{x()}});
  return begin_on_operands(Code::kDiv);
}

// Nothing for any other op.
std::optional<absl::Status> Translator::computing() {
  using C = Code;
  if (const auto* own = as<ChannelsLast<Conv2D>>()) return conv<2>(*own);
  if (const auto* own = as<ChannelsLast<Conv3D>>()) return conv<3>(*own);
  if (const auto* own = as<ChannelsLast<ConvTranspose2D>>()) return transpose_conv(*own);
  if (const auto* own = as<ChannelsLast<MaxPool2D>>())
    return pool(C::kMaxPool2D, own->auto_pad, false);
  if (const auto* own = as<ChannelsLast<AvgPool2D>>())
    return pool(C::kAveragePool2D, own->auto_pad, own->divisor == Divisor::kPaddingIncluded);
  if (as<Linear>()) return fully_connected();
  if (as<MatMul>()) return batch_matmul();
  if (const auto* own = as<Softmax>()) return along_last_axis(C::kSoftmax, own->axis);
  if (const auto* own = as<LogSoftmax>()) return along_last_axis(C::kLogSoftmax, own->axis);
  if (const auto* own = as<ReduceMean>()) return reduction(C::kMean, *own);
  if (const auto* own = as<ReduceSum>()) return reduction(C::kSum, *own);
  if (const auto* own = as<ReduceProd>()) return reduction(C::kReduceProd, *own);
  if (const auto* own = as<ReduceMax>()) return reduction(C::kReduceMax, *own);
  if (const auto* own = as<ReduceMin>()) return reduction(C::kReduceMin, *own);
  if (const auto* own = as<Resize>()) return resize(*own);
  if (as<ReLU>() || as<Clip>()) return clamp();
  if (as<DequantizeLinear>()) return dequantize();
  if (as<Div>()) return division();
  if (as<Identity>() && integer_) return begin_on_operands(C::kQuantize);
  if (as<Mul>() && came_from(op_, C::kSquare) && !integer_ && x() == op_->operand(1))
    return begin(C::kSquare, {{x()}});
  if (as<Sum>() && op_->num_operands() > 1) {
    const auto operands = op_->operands();
    if (std::all_of(operands.begin(), operands.end(),
                    [&](const Value* y) { return y->type() == result_type(); }))
      return begin_on_operands(C::kAddN);
    return error("it broadcasts");
  }
  if (as<coco::Range>()) return begin_on_operands(C::kRange);
  if (const auto* own = as<Mod>())
    return own->fmod ? error("it has fmod") : begin_on_operands(C::kFloorMod);
  if (const auto* own = as<Elu>())
    return own->alpha != 1 ? error("its alpha is not 1") : begin_on_operands(C::kElu);
  if (as<Pow>() && op_->operand(1)->type().dtype() != made_.dtype)
    return error("its operands differ in type");
  if (const auto* own = as<LeakyReLU>()) {
    options().set(0, own->alpha);
    return begin_on_operands(C::kLeakyRelu);
  }
  if (const auto* own = as<Gelu>()) {
    options().set(0, own->approximate == Approximation::kTanh);
    return begin_on_operands(C::kGelu);
  }
  if (const auto* own = as<CumSum>()) {
    options().set(0, own->exclusive);
    options().set(1, own->reverse);
    return begin(C::kCumsum, {{x()}, indices(op_->operand(1))});
  }
  const OperatorRow* row = find_row(attributes_.kind());
  if (!row || picks_or_compares(row->code)) return std::nullopt;
  // Otherwise LiteRT has other arithmetic for scales that are powers of two.
  if (made_.dtype == DType::kI16 && (row->code == C::kAdd || row->code == C::kSub))
    options().set(1, false);
  return begin_on_operands(row->code);
}

}  // namespace coco::internal::tflite
