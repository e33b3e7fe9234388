// Ops that only move elements, as strided copies.
#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/permutation.h"
#include "coco/ir/lower/internal/emitting/nests.h"
#include "coco/ir/lower/limit.h"
#include "coco/ir/lower/loop_nest.h"
#include "coco/ir/ops/builtin_ops.h"
#include "coco/ir/ops/movement.h"
#include "coco/ir/rewrite/numbers.h"

namespace coco {
namespace lowering {
namespace {

// Has the loop over that axis start at index `first`, and go on by `step`.
void restrict_axis(Access& access, size_t axis, int64_t first, int64_t step = 1) {
  access.offset += first * access.strides[axis];
  access.strides[axis] *= step;
}

// The operands of a Concat, or the results of a Split.
template <class Pieces>
std::vector<LoopNest> piece_loops(const Value* whole, const Pieces& pieces, int64_t listed_axis,
                                  bool joins) {
  const size_t axis = *resolve_axis(listed_axis, whole->type().rank());
  std::vector<LoopNest> nests;
  int64_t first = 0;
  for (const Value* piece : pieces) {
    LoopNest& nest =
        nests.emplace_back(nest_over(piece, joins ? whole : piece, joins ? piece : whole));
    restrict_axis(joins ? nest.result : nest.operands[0], axis, first);
    first += nest.sizes[axis];
  }
  return nests;
}

absl::StatusOr<std::vector<LoopNest>> slice_loops(const Op* op) {
  COCO_ASSIGN_OR_RETURN(const Integers starts, parameter(op, Slice::kStarts));
  COCO_ASSIGN_OR_RETURN(const Integers steps,
                        parameter(op, Slice::kSteps, Integers(starts.size(), 1)));
  COCO_ASSIGN_OR_RETURN(const Axes axes, axes_in(op, Slice::kAxes, starts.size()));
  const Integers sizes = sizes_of(op->operand(Slice::kX));
  LoopNest nest = nest_over(op->result(), op->result(), op->operand(Slice::kX));
  for (size_t i = 0; i < axes.size(); ++i) {
    const int64_t size = sizes[axes[i]];
    const int64_t first = std::min(starts[i] < 0 ? starts[i] + size : starts[i], size - 1);
    restrict_axis(nest.operands[0], axes[i], std::max<int64_t>(first, 0),
                  nest.sizes[axes[i]] > 1 ? steps[i] : 0);
  }
  return std::vector{std::move(nest)};
}

// A stretch of one axis of a Pad's result, and where it comes from.
struct Margin {
  int64_t to;
  int64_t count;
  int64_t from;
  int64_t step;
};

absl::StatusOr<std::vector<Margin>> margins_of(PadMode mode, int64_t size, int64_t before,
                                               int64_t after) {
  const auto cropped = [&](int64_t amount) { return -std::clamp<int64_t>(amount, -size, 0); };
  const int64_t left = size - cropped(before) - cropped(after);
  std::vector<Margin> margins;
  if (left > 0) margins.push_back({std::max<int64_t>(before, 0), left, cropped(before), 1});
  if (mode == PadMode::kConstant) return margins;
  const int64_t most = std::max(before, after);
  if (std::min(before, after) < 0 || (mode == PadMode::kReflect && most > 0 && most >= size) ||
      (mode == PadMode::kWrap && most > size))
    return error("it crops, or repeats its operand more than once");
  const bool reflects = mode == PadMode::kReflect;
  const bool wraps = mode == PadMode::kWrap;
  const int64_t step = reflects ? -1 : wraps ? 1 : 0;
  if (before > 0)
    margins.push_back({0, before, reflects ? before : wraps ? size - before : 0, step});
  if (after > 0)
    margins.push_back({before + size, after, reflects ? size - 2 : wraps ? 0 : size - 1, step});
  return margins;
}

absl::StatusOr<std::vector<LoopNest>> pad_loops(const Pad* op) {
  constexpr size_t kMostCopies = 81;
  const Value* x = op->operand(Pad::kX);
  const PadMode mode = op->attributes().mode;
  COCO_ASSIGN_OR_RETURN(const Integers amounts, parameter(op, Pad::kPads));
  COCO_ASSIGN_OR_RETURN(const Axes axes, axes_in(op, Pad::kAxes, amounts.size() / 2));
  std::vector<LoopNest> nests = {nest_over(x, op->result(), x)};
  for (size_t i = 0; i < axes.size(); ++i) {
    const size_t axis = axes[i];
    COCO_ASSIGN_OR_RETURN(
        const std::vector<Margin> margins,
        margins_of(mode, sizes_of(x)[axis], amounts[i], amounts[axes.size() + i]));
    if (nests.size() * margins.size() > kMostCopies)
      return error("it takes more than ", kMostCopies, " copies");
    for (const LoopNest& whole : std::exchange(nests, {})) {
      for (const Margin& margin : margins) {
        LoopNest& nest = nests.emplace_back(whole);
        nest.sizes[axis] = margin.count;
        restrict_axis(nest.result, axis, margin.to);
        restrict_axis(nest.operands[0], axis, margin.from, margin.step);
      }
    }
  }
  if (mode == PadMode::kConstant)
    nests.insert(nests.begin(), nest_over(op->result(), op->result(), op->operand(Pad::kValue)));
  return nests;
}

absl::StatusOr<std::vector<LoopNest>> gather_loops(const Gather* op) {
  COCO_ASSIGN_OR_RETURN(const Integers indices, parameter(op, 1));
  const Value* x = op->operand(0);
  const size_t axis = *resolve_axis(op->attributes().axis, x->type().rank());
  LoopNest nest = nest_over(x, nullptr, x);
  const int64_t size = std::exchange(nest.sizes[axis], 1);
  if (indices.size() != 1 || indices[0] < -size || indices[0] >= size)
    return error("it does not pick one place along its axis");
  restrict_axis(nest.operands[0], axis, indices[0] < 0 ? indices[0] + size : indices[0]);
  nest.result = dense_access(op->result(), nest.sizes);
  return std::vector{std::move(nest)};
}

// Each axis gets two loops: over the operand, and over its repeats. A Tile has the repeats outside.
absl::StatusOr<std::vector<LoopNest>> repeat_loops(const Op* op, bool repeats_outside) {
  const Integers from = sizes_of(op->operand(0));
  const Integers to = sizes_of(op->result());
  const Access whole = access_to(op->operand(0), from.size());
  LoopNest nest{{}, {}, {{op->operand(0)}}};
  for (size_t axis = 0; axis < from.size(); ++axis) {
    if (from[axis] == 0 || to[axis] % from[axis] != 0)
      return error("it does not grow by whole factors");
    for (const bool is_repeat : {repeats_outside, !repeats_outside}) {
      nest.sizes.push_back(is_repeat ? to[axis] / from[axis] : from[axis]);
      nest.operands[0].strides.push_back(is_repeat ? 0 : whole.strides[axis]);
    }
  }
  nest.result = dense_access(op->result(), nest.sizes);
  return std::vector{std::move(nest)};
}

// Whether element i is element i / factor of the operand, if it grows by whole factors.
bool repeats_elements(const Resize* op) {
  const Resize::Attributes& how = op->attributes();
  if (how.mode != ResizeMode::kNearest ||
      how.keep_aspect_ratio_policy != AspectRatioPolicy::kStretch)
    return false;
  const Value* scales = op->operand(Resize::kScales);
  if (scales && !constant_of(scales)) return false;
  for (const double scale : scales ? to_doubles(*constant_of(scales)) : std::vector<double>()) {
    if (scale != std::floor(scale)) return false;
  }
  switch (how.coordinate_transformation_mode) {
    case CoordinateTransform::kAsymmetric:

      return how.nearest_mode == NearestMode::kFloor;
    case CoordinateTransform::kHalfPixel:
    case CoordinateTransform::kHalfPixelSymmetric:
    case CoordinateTransform::kPytorchHalfPixel:
      return how.nearest_mode == NearestMode::kRoundPreferFloor ||
             how.nearest_mode == NearestMode::kRoundPreferCeil;
    default:
      return false;
  }
}

absl::StatusOr<std::vector<LoopNest>> unmerged_copy_loops(const Op* op) {
  if (const auto* concat = dyn_cast<Concat>(op))
    return piece_loops(op->result(), op->operands(), concat->attributes().axis, /*joins=*/true);
  if (const auto* split = dyn_cast<Split>(op))
    return piece_loops(op->operand(0), op->results(), split->attributes().axis, /*joins=*/false);
  if (isa<Slice>(op)) return slice_loops(op);
  if (const auto* pad = dyn_cast<Pad>(op)) return pad_loops(pad);
  if (const auto* gather = dyn_cast<Gather>(op)) return gather_loops(gather);
  if (isa<Resize>(op) && !repeats_elements(cast<Resize>(op)))
    return error("it does more than repeat each element");
  if (isa<Tile, Resize>(op)) return repeat_loops(op, /*repeats_outside=*/isa<Tile>(op));
  if (!isa<Transpose, Expand>(op) && !op->kind().has(kPure | kView))
    return error("it does more than copy elements");
  LoopNest nest = nest_over(op->result(), op->result(), op->operand(0));
  Integers& strides = nest.operands[0].strides;
  if (const auto* transpose = dyn_cast<Transpose>(op))
    strides = transpose->permutation()->apply(strides);
  if (op->kind().has(kView)) strides = nest.result.strides;
  return std::vector{std::move(nest)};
}

}  // namespace
}  // namespace lowering

absl::StatusOr<std::vector<LoopNest>> copy_loops(const Op* op) {
  COCO_CHECK(op, "copy_loops", "the op is null");
  COCO_RETURN_IF_ERROR(limit::static_shapes()(op));
  COCO_ASSIGN_OR_RETURN(std::vector<LoopNest> nests, lowering::unmerged_copy_loops(op));
  for (LoopNest& nest : nests) nest = lowering::merged(std::move(nest));
  return nests;
}

}  // namespace coco
