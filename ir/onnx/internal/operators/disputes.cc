#include "coco/ir/onnx/internal/operators/disputes.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/interfaces.h"
#include "coco/ir/graph/known_values.h"
#include "coco/ir/graph/type_context.h"
#include "coco/ir/ops/attention.h"
#include "coco/ir/ops/conv.h"
#include "coco/ir/ops/detection.h"
#include "coco/ir/ops/image.h"
#include "coco/ir/ops/normalization.h"
#include "coco/ir/ops/pool.h"
#include "coco/ir/ops/ranking.h"
#include "coco/ir/ops/recurrent.h"
#include "coco/ir/ops/reshape.h"
#include "coco/ir/ops/resize.h"
#include "coco/ir/ops/sampling.h"
#include "coco/ir/ops/sequence.h"
#include "coco/ir/ops/signal.h"
#include "coco/ir/ops/slicing.h"

// Each comment here says what ONNX Runtime does.
namespace coco::internal::onnx {
namespace {

bool is_largest_integer(const Dim& end) { return end == INT32_MAX || end == INT64_MAX; }

// Whether `holds` for the end and the step of some axis. Unknown lists count as one unknown axis.
bool has_axis(const Slice* op, bool (*holds)(const Dim& end, const Dim& step)) {
  if (!op->operand(Slice::kSteps)) return false;
  const Shape steps = operand_integers(op, Slice::kSteps).value_or(Shape());
  const Shape ends = operand_integers(op, Slice::kEnds).value_or(Shape());
  const auto at = [](const Shape& list, size_t i) { return i < list.size() ? list[i] : Dim(); };
  for (size_t i = 0; i < std::max({ends.size(), steps.size(), size_t{1}}); ++i) {
    if (holds(at(ends, i), at(steps, i))) return true;
  }
  return false;
}

// Going backwards, it takes the largest integer for the far end, and not for the near one.
bool is_disputed(const Slice* op) {
  return has_axis(op, [](const Dim& end, const Dim& step) {
    return is_largest_integer(end) && always_at_most(step, -1);
  });
}

// The same, once folding has revealed the end and the step.
bool may_come_to_be_disputed(const Slice* op) {
  return has_axis(op, [](const Dim& end, const Dim& step) {
    const bool is_unknown = !end.is_static() && !end.is_symbolic();
    return (is_unknown || is_largest_integer(end)) && !always_at_most(0, step);
  });
}

// It takes an empty list of axes for an absent one, and so drops every axis of size 1.
bool is_disputed(const Squeeze* op) {
  const Value* axes = op->operand(Squeeze::kAxes);
  if (!axes || axes->type().num_elements() != 0) return false;
  const Type& x = op->operand(Squeeze::kX)->type();
  return !x.has_rank() || !std::all_of(x.shape().begin(), x.shape().end(),
                                       [](const Dim& size) { return never_equal(size, 1); });
}

// With SAME, it lets the padding be negative, and so skips the first elements.
bool may_pad_by_less_than_zero(const Op* op) {
  const std::optional<SlidingWindow> window = SlidingWindow::of(op);
  if (!window || !window->padding.empty() || window->is_transposed) return false;
  for (size_t axis = 0; axis < window->size.size(); ++axis) {
    const Dim size = window->size[axis].is_static() ? window->size[axis] : 1;
    // A padding of -1 falls wholly after the input.
    if (!always_at_most(window->stride[axis], (size - 1) * window->dilation[axis] + 2)) return true;
  }
  return false;
}

// It drops the axis even if the size of the pieces is given, as a scalar.
bool is_disputed(const SplitToSequence* op) {
  const Value* sizes = op->operand(SplitToSequence::kSplit);
  return sizes && !op->attributes().keepdims &&
         (!sizes->type().has_rank() || sizes->type().rank() != 1);
}

// It does not lengthen the result to input * stride.
template <size_t Rank>
bool is_disputed(const ConvTranspose<Rank>* op) {
  const auto& attributes = op->attributes();
  if (attributes.auto_pad == AutoPad::kExplicit || !attributes.output_shape.empty()) return false;
  const Type& weight = op->operand(ConvTranspose<Rank>::kWeight)->type();
  for (size_t axis = 0; axis < Rank; ++axis) {
    const bool is_fixed = weight.has_rank() && weight.shape()[axis + 2].is_static();
    const Dim window = is_fixed ? weight.shape()[axis + 2] : 1;
    const Dim reach =
        (window - 1) * attributes.dilation[axis] + 1 + attributes.output_padding[axis];
    if (!always_at_most(attributes.stride[axis], reach)) return true;
  }
  return false;
}

// It pads a pool as if there were no dilation.
template <class Pool>
bool is_disputed(const Pool* op) {
  const Sliding sliding(op->attributes());
  return sliding.auto_pad != AutoPad::kExplicit &&
         *std::max_element(sliding.dilation.begin(), sliding.dilation.end()) > 1;
}

// It copies a tensor whose sizes the scales leave as they are, and it finds the nearest element in
// f32, where an inexact scale decides ties otherwise.
bool may_sample_elsewhere(const Resize* op) {
  const Value* operand = op->operand(Resize::kScales);
  if (!operand || operand->type().num_elements() == 0) return false;
  const bool is_nearest = op->attributes().mode == ResizeMode::kNearest;
  const Tensor* scales = constant_of(operand);
  if (!scales || scales->dtype() != DType::kF32) return true;
  const absl::Span<const float> values = scales->values<float>();
  const auto is_whole = [](float scale) { return scale == std::floor(scale); };
  return !std::all_of(values.begin(), values.end(), is_whole) &&
         (is_nearest || agree(op->operand(Resize::kX)->type(), op->result()->type()));
}

// It has its own defaults for activations' parameters, and clips what the specification leaves
// unclear.
bool has_unusual_gates(const RecurrentAttributes& attributes) {
  const auto takes_alpha = [](GateActivation f) { return f >= GateActivation::kLeakyReLU; };
  return attributes.clip ||
         std::any_of(attributes.activations.begin(), attributes.activations.end(), takes_alpha);
}

template <class... Layers>
bool has_unusual_gates_as(const Op* op) {
  return ((isa<Layers>(op) &&
           has_unusual_gates(RecurrentAttributes::of(cast<Layers>(op)->attributes()))) ||
          ...);
}

// The specification of these has changed within one opset, and so have its releases.
bool hides_or_caps_scores(const Attention* op) {
  return op->operand(Attention::kMask) || op->operand(Attention::kKeyLengths) ||
         op->attributes().softcap > 0 || op->attributes().scores == ScoreStage::kMasked;
}

template <class... Types>
bool is_disputed_as(const Op* op) {
  return ((isa<Types>(op) && is_disputed(cast<Types>(op))) || ...);
}

}  // namespace

bool has_disputed_size(const Op* op) {
  return is_disputed_as<Slice, Squeeze, SplitToSequence, ConvTranspose1D, ConvTranspose2D,
                        ConvTranspose3D, AvgPool1D, AvgPool2D, AvgPool3D, MaxPool1D, MaxPool2D,
                        MaxPool3D, LpPool1D, LpPool2D, LpPool3D>(op);
}

bool has_disputed_elements(const Op* op) {
  if (const auto* slice = dyn_cast<Slice>(op)) return may_come_to_be_disputed(slice);
  if (const auto* resize = dyn_cast<Resize>(op)) return may_sample_elsewhere(resize);
  if (const auto* top = dyn_cast<TopK>(op)) return !top->attributes().sorted;  // In any order.
  if (const auto* attention = dyn_cast<Attention>(op)) return hides_or_caps_scores(attention);
  // It takes the largest term of the samples, and not the largest sample.
  if (const auto* roi = dyn_cast<RoiAlign>(op)) return roi->attributes().mode == RoiPooling::kMax;
  // It counts indices in the shape that is given, and not in the one that the window implies.
  if (isa<MaxUnpool>(op)) return op->operand(MaxUnpool::kShape);
  // It may move a point inside the border before it looks for the pixels around it.
  if (isa<GridSample>(op)) return true;
  // It aligns an axis of one pixel with the other corner.
  if (const auto* grid = dyn_cast<AffineGrid>(op)) return grid->attributes().align_corners;
  // It has its own code for images, and another for other ranks that misplaces dilated windows.
  if (const auto* columns = dyn_cast<Col2Im>(op)) return !columns->attributes().dilation.empty();
  // The last bit of a cosine decides whether the peak is 1 or 0.
  if (isa<HannWindow, HammingWindow, BlackmanWindow, MelWeightMatrix>(op))
    return !kFloatTypes.contains(op->result()->type().dtype());
  if (has_unusual_gates_as<RNN, GRU, LSTM>(op)) return true;
  // It adds nothing to a deviation of zero.
  return isa<MeanVarianceNorm>(op) || may_pad_by_less_than_zero(op);
}

}  // namespace coco::internal::onnx
