#include "coco/ir/onnx/internal/operators/disputed_sizes.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/type_context.h"
#include "coco/ir/ops/conv.h"
#include "coco/ir/ops/pool.h"
#include "coco/ir/ops/sequence.h"
#include "coco/ir/ops/slicing.h"

// Each comment here says what ONNX Runtime does.
namespace coco::internal::onnx {
namespace {

// Going backwards, it takes the largest integer for the far end, and not for the near one.
bool is_disputed(const Slice* op) {
  std::vector<const Type*> types;
  for (const Value* operand : op->operands()) types.push_back(operand ? &operand->type() : nullptr);
  const TypeContext context(op, types);
  const std::optional<Shape> steps = context.integers(Slice::kSteps);
  const std::optional<Shape> ends = steps ? context.integers(Slice::kEnds) : std::nullopt;
  for (size_t i = 0; ends && i < std::min(ends->size(), steps->size()); ++i) {
    const Dim& end = (*ends)[i];
    if ((end == INT32_MAX || end == INT64_MAX) && always_at_most((*steps)[i], -1)) return true;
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

template <class... Types>
bool is_disputed_as(const Op* op) {
  return ((isa<Types>(op) && is_disputed(cast<Types>(op))) || ...);
}

}  // namespace

bool has_disputed_size(const Op* op) {
  return is_disputed_as<Slice, SplitToSequence, ConvTranspose1D, ConvTranspose2D, ConvTranspose3D,
                        AvgPool1D, AvgPool2D, AvgPool3D, MaxPool1D, MaxPool2D, MaxPool3D, LpPool1D,
                        LpPool2D, LpPool3D>(op);
}

}  // namespace coco::internal::onnx
