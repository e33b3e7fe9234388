// The operators that compute new numbers, in floats or in quantised integers.
#include <algorithm>
#include <cmath>
#include <limits>

#include "coco/ir/graph/known_values.h"
#include "coco/ir/ops/builtin_ops.h"
#include "coco/ir/tflite/internal/file/tensor_data.h"
#include "coco/ir/tflite/internal/import/operator_reader.h"
#include "coco/ir/tflite/internal/operators/integer_operators.h"
#include "coco/ir/tflite/internal/operators/operator_table.h"
#include "coco/ir/tflite/target.h"

namespace coco::internal::tflite {
namespace {

template <class T>
AnyAttributes with_defaults() {
  return AnyAttributes(kind_of<T>());
}

}  // namespace

Value* OperatorReader::compute(const AnyAttributes& float_op, Operands operands,
                               std::pair<size_t, size_t> scaled) {
  check_row(operands[0]);
  if (!status_.ok()) return nullptr;
  const std::optional<uint16_t> id = activation_option(op_.code);
  const auto activation = static_cast<size_t>(id ? option<uint8_t>(*id) : 0);
  if (activation >= clamps().size()) return unsupported("its fused activation is no clamp");
  if (activation != 0 && !applies_activation(op_.code, operands[0]->type().dtype()))
    return unsupported("only one of the runtimes applies its fused activation");
  const Clamp& bounds = clamps()[activation];
  if (kQuantizedTypes.contains(operands[0]->type().dtype()) || op_.code == Code::kQuantize) {
    IntegerForm form{float_op, {}};
    form.scaling.min = bounds.min;
    form.scaling.max = bounds.max;
    return compute_integers(std::move(form), operands, scaled);
  }
  if (Weights::is_declared_by(float_op.kind()) && operands[1] &&
      operands[1]->type().dtype() != operands[0]->type().dtype())
    return unsupported("it is hybrid: its weight is quantised, and its input is not");
  Op* op = create(float_op, operands);
  return op ? clamp(op->result(), bounds.min, bounds.max) : nullptr;
}

Value* OperatorReader::compute_integers(IntegerForm form, Operands operands,
                                        std::pair<size_t, size_t> scaled) {
  IntegerScaling& scaling = form.scaling;
  const auto single = [&](const TensorEntry& tensor) {
    if (!tensor.scales.single())
      unsupported("a tensor has no scale, or several where one is expected");
    return tensor.scales.single().value_or(QuantizationParams());
  };
  const DType from = operands[0]->type().dtype();
  if (from != DType::kF32) scaling.input = single(input_entry(scaled.first));
  if (operands.size() > 1 && operands[1] && form.scales_operand(1)) {
    const Scales& own = input_entry(scaled.second).scales;
    if (own && !own.single() && Weights::is_declared_by(form.float_op.kind())) {
      const absl::Span<const int64_t> zero_points = own.zero_points.values<int64_t>();
      if (own.axis != (op_.code == Code::kDepthwiseConv2D ? 3 : 0) ||
          std::any_of(zero_points.begin(), zero_points.end(),
                      [](int64_t point) { return point != 0; }))
        return unsupported(
            "its weight's scales have zero points, or do not run along its channels");
      // Export makes a list of zero points for the weight, and two lists for the bias.
      weights_.budget -= 3 * static_cast<int64_t>(own.zero_points.bytes().size());
      if (weights_.budget < 0) return unsupported("too many operators share its scales");
      scaling.channel_scales = own.scales;
    } else {
      scaling.other = single(input_entry(scaled.second));
    }
  }
  scaling.output = single(output_entry());
  if (const std::optional<DType> to = dtype_of_tensor_type(output_entry().type); to && to != from)
    scaling.output_dtype = *to;
  scaling.rounding = tflite_rounding(form.float_op, from);
  const std::optional<AnyAttributes> attributes = form.attributes();
  if (!attributes) return unsupported("it works on quantised integers");
  if (!status_.ok()) return nullptr;
  // A runtime may take scales and types that coco does not.
  Op* op = create(*attributes, operands);
  const absl::Status status =
      op ? check_integer_op(op, form) : std::exchange(status_, absl::OkStatus());
  return status.ok() ? op->result() : unsupported(status.message());
}

Value* OperatorReader::clamp(Value* x, float min, float max) {
  if (std::isinf(max)) return std::isinf(min) ? x : apply<ReLU>({x});
  return apply<Clip>({x, scalar_like(min, x), scalar_like(max, x)});
}

Value* OperatorReader::read_clamp(float min, float max) {
  check_row(inputs_[0]);
  if (!kQuantizedTypes.contains(inputs_[0]->type().dtype())) return clamp(inputs_[0], min, max);
  IntegerForm form{with_defaults<ReLU>(), {}};
  form.scaling.max = max;
  return marked(compute_integers(std::move(form), {inputs_[0]}, {0, 1}));
}

Value* OperatorReader::read_dequantize() {
  Value* x = inputs_[0];
  check_row(x);
  if (x->type().dtype() == DType::kF16) return apply<Cast>({x}, {DType::kF32});
  const Scales& own = input_entry(0).scales;
  if (!own || own.zero_points.num_elements() != own.scales.num_elements())
    return unsupported("its input does not have scales, and as many zero points");
  const Sizes shape = own.single() ? Sizes() : own.scales.shape();
  const absl::Span<const int64_t> wide = own.zero_points.values<int64_t>();
  Tensor zero_points;
  const bool fits = dispatch<kQuantizedTypes>(x->type().dtype(), [&](auto zero) {
    const std::vector<decltype(zero)> narrow(wide.begin(), wide.end());
    if (std::equal(narrow.begin(), narrow.end(), wide.begin()))
      zero_points = Tensor::of<decltype(zero)>(shape, narrow);
  });
  weights_.budget -= static_cast<int64_t>(own.zero_points.bytes().size());
  if (!fits || !zero_points || weights_.budget < 0)
    return unsupported("its zero points are out of range, or too many");
  DequantizeLinear::Attributes attributes;
  if (!own.single()) attributes.axis = own.axis;
  return apply<DequantizeLinear>(
      {x, apply<Constant>({}, {*own.scales.reshape(shape)}), apply<Constant>({}, {zero_points})},
      attributes);
}

// In the order of the ChannelsLast op.
Value* OperatorReader::weight_input(size_t index) {
  Value* weight = inputs_[index];
  const Permutation order = Permutation::of(weight_order(op_.code))->inverse();
  if (weight->type().rank() != order.rank())
    return fail("its weight is ", weight->type().to_string(), ", expected a rank of ",
                order.rank());
  if (!weight->type().is_static()) return unsupported("the shape of its weight is not fixed");
  if (!optional_input(op_.code == Code::kTransposeConv ? 3 : 2)) {
    // Export makes a bias of zeros for it.
    const Dim& channels = weight->type().shape()[order[0]];
    weights_.budget -= 8 * std::min(channels.value(), int64_t{1} << 32);
    if (weights_.budget < 0)
      return unsupported("too many operators without a bias share its weight");
  }
  if (order.is_identity()) return weight;
  const Tensor* tensor = constant_of(weight);
  if (!tensor || input_entry(index).sparsity || bit_width(tensor->dtype()) < 8)
    return apply<Transpose>({weight}, {order.to_vector()});
  Tensor& copy = weights_.transposed[{&input_entry(index), op_.code}];
  if (!copy) {
    const auto size = static_cast<int64_t>(tensor->bytes().size());
    if (size > weights_.budget) return apply<Transpose>({weight}, {order.to_vector()});
    weights_.budget -= size;
    copy = transpose_constant(*tensor, order);
  }
  Value* moved = apply<Constant>({}, {copy});
  if (moved) moved->set_name(weight->name());
  return moved;
}

template <class Attributes>
void OperatorReader::read_window(Attributes& attributes) {
  const WindowOptions ids = WindowOptions::of(op_.code);
  for (size_t i = 0; i < ids.stride.size(); ++i)
    attributes.stride[i] = option<int32_t>(ids.stride[i]);
  for (size_t i = 0; i < ids.dilation.size(); ++i)
    attributes.dilation[i] = option<int32_t>(ids.dilation[i], 1);
  const auto padding = option<PaddingScheme>(WindowOptions::kPadding);
  if (padding == PaddingScheme::kSame) attributes.auto_pad = AutoPad::kSameUpper;
  if (padding != PaddingScheme::kSame && padding != PaddingScheme::kValid)
    fail("its padding is neither SAME nor VALID");
  for (size_t i = 0; i < ids.stride.size(); ++i) {
    const Shape weight = optional_input(1) ? inputs_[1]->type().shape() : Shape();
    const size_t axis = i + (op_.code == Code::kConv3D ? 0 : 1);
    const Dim taps = !ids.size.empty()      ? option<int32_t>(ids.size[i])
                     : axis < weight.size() ? weight[axis]
                                            : 1;
    if (std::max(attributes.stride[i], attributes.dilation[i]) > WindowOptions::kLargestStep ||
        !always_at_most(taps * attributes.dilation[i], 2 * WindowOptions::kLargestStep))
      unsupported("its window is not fixed, or is too large for the runtimes");
  }
}

template <size_t Rank>
Value* OperatorReader::read_conv() {
  Value* weight = has_inputs(2) ? weight_input(1) : nullptr;
  if (!weight) return nullptr;
  const Shape& image = inputs_[0]->type().shape();
  const Shape& filters = weight->type().shape();
  Dim channels = image.empty() ? Dim() : image.back();
  if (!channels.is_static() && !input_entry(0).shape.empty()) {
    // The runtime finds the groups from the real input. The op gets those that the file suggests.
    const int32_t multiplier = op_.code == Code::kDepthwiseConv2D ? option<int32_t>(3) : 0;
    channels = multiplier > 0 ? floor_div(filters[0], multiplier)
                              : max_of(input_entry(0).shape.back(), filters.back());
  }
  const Dim group = floor_div(channels, filters.back());
  if (!group.is_static()) return unsupported("its channels are not fixed");
  if (op_.code == Code::kConv2D && group != 1 && inputs_[0]->type().dtype() == DType::kU8)
    return unsupported("it has groups and u8");
  if (Rank == 3 && group != 1) return fail("its input has other channels than its weight");
  if (op_.code == Code::kDepthwiseConv2D && filters.back() != 1)
    return fail("the first size of its weight is not 1");
  typename Conv<Rank>::Attributes attributes;
  attributes.group = group.value();
  read_window(attributes);
  Op* const before = graph_.body()->back();
  Value* y = compute(AnyAttributes::of<ChannelsLast<Conv<Rank>>>(attributes),
                     {inputs_[0], weight, optional_input(2)});
  if (y && weight->type().shape().back() == 1) marked(before->next()->result());
  return y;
}

// The operator is told its result's size, and crops what SAME or VALID would pad for that.
Value* OperatorReader::read_transpose_conv() {
  Value* weight = has_inputs(3) ? weight_input(1) : nullptr;
  if (!weight) return nullptr;
  Op* reader = create(with_defaults<Identity>(), {inputs_[0]});
  if (!reader) return nullptr;
  const std::optional<Shape> wanted = operand_integers(reader, 0);
  graph_.manager().erase(reader);
  const Shape& image = inputs_[2]->type().shape();
  ConvTranspose2D::Attributes attributes;
  read_window(attributes);
  const bool is_same =
      std::exchange(attributes.auto_pad, AutoPad::kExplicit) == AutoPad::kSameUpper;
  if (!wanted || wanted->size() != 4 || image.size() != 4)
    return unsupported("its sizes are not fixed");
  for (size_t axis = 0; axis < 2; ++axis) {
    const Dim& size = (*wanted)[axis + 1];
    const Dim& taps = weight->type().shape()[axis + 1];
    const int64_t stride = attributes.stride[axis];
    const Dim excess = (image[axis + 1] - 1) * stride + taps - size;
    if (!excess.is_static() ||
        (is_same ? ceil_div(size, stride) : floor_div(size - taps, stride) + 1) != image[axis + 1])
      return unsupported(
          "its sizes are not fixed, or its input is not what its result would convolve to");
    attributes.padding[axis] = std::max<int64_t>(excess.value(), 0) / 2;
    attributes.padding[2 + axis] = std::max<int64_t>(excess.value(), 0) - attributes.padding[axis];
    attributes.output_padding[axis] = std::max<int64_t>(-excess.value(), 0);
  }
  return compute(AnyAttributes::of<ChannelsLast<ConvTranspose2D>>(attributes),
                 {inputs_[2], weight, optional_input(3)}, {2, 1});
}

template <class Pool>
Value* OperatorReader::read_pool() {
  typename Pool::Attributes attributes;
  read_window(attributes);
  const WindowOptions ids = WindowOptions::of(op_.code);
  attributes.window = {option<int32_t>(ids.size[0]), option<int32_t>(ids.size[1])};
  const bool has_plain_integers = kQuantizedTypes.contains(inputs_[0]->type().dtype()) &&
                                  !input_entry(0).scales && !output_entry().scales;
  if (op_.code == Code::kMaxPool2D && has_plain_integers &&
      option<Activation>(*activation_option(op_.code)) == Activation::kNone)
    return apply<ChannelsLast<Pool>>({inputs_[0]}, attributes);
  return compute(AnyAttributes::of<ChannelsLast<Pool>>(attributes), {inputs_[0]});
}

Value* OperatorReader::read_fully_connected() {
  if (!has_inputs(2)) return nullptr;
  if (option<int8_t>(1) != 0 || op_.options.find(5))
    return unsupported("its weights are in a special format");
  Value* x = inputs_[0];
  const Shape& weight = inputs_[1]->type().shape();
  if (weight.size() != 2 || !inputs_[1]->type().is_static())
    return unsupported("its weight is no matrix of a fixed shape");
  if (!option<bool>(2) && (x->type().rank() != 2 || x->type().shape()[1] != weight[1]))
    x = marked(apply<Reshape>({x, integers({-1, weight[1].value()})}));
  return compute(with_defaults<Linear>(), {x, inputs_[1], optional_input(2)});
}

Value* OperatorReader::read_batch_matmul() {
  if (!has_inputs(2)) return nullptr;
  Value* sides[2] = {inputs_[0], inputs_[1]};
  for (const uint16_t side : {0, 1}) {
    Integers order = Permutation::identity(sides[side]->type().rank()).to_vector();
    if (order.size() < 2) return fail("input ", side, " is no matrix");
    std::swap(order.back(), order[order.size() - 2]);
    if (option<bool>(side)) sides[side] = apply<Transpose>({sides[side]}, {order});
  }
  return compute(with_defaults<MatMul>(), sides);
}

Value* OperatorReader::read_softmax() {
  Value* x = inputs_[0];
  if (const auto beta = option<float>(0); beta != 1) {
    if (x->type().dtype() != DType::kF32)
      return unsupported("it is quantised, and its beta is not 1");
    x = marked(apply<Mul>({x, scalar_like(beta, x)}));
  }
  return compute(with_defaults<Softmax>(), {x});
}

Value* OperatorReader::read_l2_normalization() {
  Value* x = inputs_[0];
  check_row(x);
  if (option<uint8_t>(0) != 0) return unsupported("it has a fused activation");
  Value* norm = apply<ReduceL2>({x, integers({-1})});
  return apply<Div>({x, apply<Max>({norm, scalar_like(kLeastL2Norm, x)})});
}

template <class T>
Value* OperatorReader::read_reduction() {
  Integers axes = constant_integers(1).value_or(Integers());
  for (int64_t& axis : axes) axis += axis < 0 ? static_cast<int64_t>(inputs_[0]->type().rank()) : 0;
  std::sort(axes.begin(), axes.end());
  axes.erase(std::unique(axes.begin(), axes.end()), axes.end());
  const typename T::Attributes attributes{option<bool>(0), /*noop_with_empty_axes=*/axes.empty()};
  if (!kind_of<T>().has(kKeepsValues))
    return compute(AnyAttributes::of<T>(attributes), {inputs_[0], integers(axes)});
  check_row(inputs_[0]);
  check_one_scale();
  return apply<T>({inputs_[0], integers(axes)}, attributes);
}

Value* OperatorReader::read_resize() {
  const bool is_linear = op_.code == Code::kResizeBilinear;
  const bool aligns = option<bool>(is_linear ? 2 : 0);
  const bool centres = option<bool>(is_linear ? 3 : 1);
  if (aligns && centres) return unsupported("it has both align_corners and half_pixel_centers");
  Resize::Attributes attributes;
  attributes.mode = is_linear ? ResizeMode::kLinear : ResizeMode::kNearest;
  attributes.coordinate_transformation_mode = aligns    ? CoordinateTransform::kAlignCorners
                                              : centres ? CoordinateTransform::kHalfPixel
                                                        : CoordinateTransform::kAsymmetric;
  if (!is_linear)
    attributes.nearest_mode =
        aligns || centres ? NearestMode::kRoundPreferCeil : NearestMode::kFloor;
  const Shape& image = inputs_[0]->type().shape();
  if (image.size() != 4) return fail("its input is no image");
  // All four sizes are better where they are known: ONNX Runtime's optimiser mishandles `axes`.
  const Integers given =
      constant_of(optional_input(1)) ? constant_integers(1).value_or(Integers()) : Integers();
  const bool has_all = given.size() == 2 && image[0].is_static() && image[3].is_static();
  if (!has_all) attributes.axes = {1, 2};
  Value* const operands[] = {
      inputs_[0], nullptr, nullptr,
      has_all ? integers({image[0].value(), given[0], given[1], image[3].value()})
              : index_input(1)};
  if (is_linear) return compute(AnyAttributes::of<Resize>(attributes), operands);
  check_row(inputs_[0]);
  check_one_scale();
  Value* y = marked(apply<Resize>(operands, attributes));
  for (const size_t axis : {1, 2}) {
    // An open size is judged by its default.
    const auto size_of = [&](const Value* value, const TensorEntry& entry) -> int64_t {
      const Dim& size = value->type().shape()[axis];
      return size.is_static() ? size.value() : entry.shape.size() == 4 ? entry.shape[axis] : 0;
    };
    if (y && !finds_nearest_exactly(size_of(inputs_[0], input_entry(0)), size_of(y, output_entry()),
                                    attributes.coordinate_transformation_mode))
      return unsupported("the runtimes' rounding picks other elements than the nearest");
  }
  return y;
}

// Null, with no error, for any other operator.
Value* OperatorReader::read_computing() {
  using C = Code;
  Value* x = inputs_[0];
  switch (op_.code) {
    case C::kConv2D:
    case C::kDepthwiseConv2D:
      return read_conv<2>();
    case C::kConv3D:
      return read_conv<3>();
    case C::kTransposeConv:
      return read_transpose_conv();
    case C::kAveragePool2D:
      return read_pool<AvgPool2D>();
    case C::kMaxPool2D:
      return read_pool<MaxPool2D>();
    case C::kFullyConnected:
      return read_fully_connected();
    case C::kBatchMatmul:
      return read_batch_matmul();
    case C::kSoftmax:
      return read_softmax();
    case C::kLogSoftmax:
      return compute(with_defaults<LogSoftmax>(), {x});
    case C::kL2Normalization:
      return read_l2_normalization();
    case C::kMean:
      return read_reduction<ReduceMean>();
    case C::kSum:
      return read_reduction<ReduceSum>();
    case C::kReduceProd:
      return read_reduction<ReduceProd>();
    case C::kReduceMax:
    case C::kReduceAny:
      return read_reduction<ReduceMax>();
    case C::kReduceMin:
    case C::kReduceAll:
      return read_reduction<ReduceMin>();
    case C::kCumsum:
      return compute(AnyAttributes::of<CumSum>({option<bool>(0), option<bool>(1)}),
                     {x, optional_input(1)});
    case C::kResizeBilinear:
    case C::kResizeNearestNeighbor:
      return read_resize();
    case C::kRelu:
      return read_clamp(0, std::numeric_limits<float>::infinity());
    case C::kRelu6:
      return read_clamp(0, 6);
    case C::kRelu0To1:
      return read_clamp(0, 1);
    case C::kReluN1To1:
      return read_clamp(-1, 1);
    case C::kLeakyRelu:
      return compute(AnyAttributes::of<LeakyReLU>({option<float>(0)}), {x});
    case C::kElu:
      return compute(with_defaults<Elu>(), {x});
    case C::kGelu:
      return compute(
          AnyAttributes::of<Gelu>({option<bool>(0) ? Approximation::kTanh : Approximation::kNone}),
          {x});
    case C::kQuantize:
      return compute(with_defaults<Identity>(), {x});
    case C::kDequantize:
      return read_dequantize();
    case C::kSquare:
      return marked(compute(with_defaults<Mul>(), {x, x}));
    case C::kFloorMod:
      return compute(with_defaults<Mod>(), inputs_);
    case C::kAddN:
      return compute(with_defaults<Sum>(), inputs_);
    case C::kRange:
      return compute(with_defaults<coco::Range>(), inputs_);
    default:
      const OpKind* kind = find_row(op_.code)->kind;
      return kind && !picks_or_compares(op_.code) ? compute(AnyAttributes(*kind), inputs_)
                                                  : nullptr;
  }
}

}  // namespace coco::internal::tflite
