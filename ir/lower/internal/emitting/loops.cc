#include "coco/ir/lower/loops.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/known_values.h"
#include "coco/ir/graph/shapes.h"
#include "coco/ir/lower/internal/lowerings/pieces.h"
#include "coco/ir/lower/internal/shared/transposes.h"
#include "coco/ir/lower/limit.h"
#include "coco/ir/ops/builtin_ops.h"

namespace coco {
namespace lowering {
namespace {

using Access = LoopNest::Access;

Integers sizes_of(const Value* value) { return *as_numbers(value->type().shape()); }

// Of the whole value, lined up with the last of `rank` loops. An axis of size 1 broadcasts.
Access access_to(const Value* value, size_t rank) {
  Access access{value, 0, Integers(rank)};
  const Integers sizes = value ? sizes_of(value) : Integers();
  int64_t stride = value && value->type().num_elements() != 0 ? 1 : 0;
  for (size_t back = 1; back <= std::min(sizes.size(), rank); ++back) {
    const int64_t size = sizes[sizes.size() - back];
    access.strides[rank - back] = size == 1 ? 0 : stride;
    stride *= size;
  }
  return access;
}

// Over the elements of `shaped`.
LoopNest nest_over(const Value* shaped, const Value* result, const Value* operand) {
  const size_t rank = shaped->type().rank();
  return {sizes_of(shaped), access_to(result, rank), {access_to(operand, rank)}};
}

LoopNest merged(LoopNest nest) {
  std::vector<Access*> accesses = {&nest.result};
  for (Access& operand : nest.operands) accesses.push_back(&operand);
  const bool is_empty = std::count(nest.sizes.begin(), nest.sizes.end(), 0) > 0;
  size_t kept = 0;
  for (size_t loop = 0; loop < nest.sizes.size(); ++loop) {
    const int64_t size = is_empty ? 0 : nest.sizes[loop];
    if (size == 1) continue;
    const auto continues = [&](const Access* access) {
      return is_empty || access->strides[kept - 1] == access->strides[loop] * size;
    };
    if (kept > 0 && std::all_of(accesses.begin(), accesses.end(), continues)) {
      nest.sizes[kept - 1] *= size;
    } else {
      nest.sizes[kept++] = size;
    }
    for (Access* access : accesses) access->strides[kept - 1] = access->strides[loop];
  }
  nest.sizes.resize(kept);
  for (Access* access : accesses) access->strides.resize(kept);
  return nest;
}

// Has the loop over that axis start at index `first`, and go on by `step`.
void restrict_axis(Access& access, size_t axis, int64_t first, int64_t step = 1) {
  access.offset += first * access.strides[axis];
  access.strides[axis] *= step;
}

// An absent operand stands for `otherwise`.
absl::StatusOr<Integers> parameter(const Op* op, size_t index, Integers otherwise = {}) {
  if (!op->operand(index)) return otherwise;
  if (std::optional<Integers> numbers = as_numbers(operand_integers(op, index)))
    return *std::move(numbers);
  return error("its operand ", op->kind().operand_name(index), " is not a constant");
}

absl::StatusOr<Axes> axes_in(const Op* op, size_t index, size_t count) {
  Integers first(count);
  std::iota(first.begin(), first.end(), 0);
  COCO_ASSIGN_OR_RETURN(const Integers axes, parameter(op, index, first));
  return resolve_axes("axes", axes, op->operand(0)->type().rank());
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
  const int64_t cropped = std::max<int64_t>(-before, 0);
  const int64_t left = std::max<int64_t>(size - cropped + std::min<int64_t>(after, 0), 0);
  std::vector<Margin> margins = {{std::max<int64_t>(before, 0), left, cropped, 1}};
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

absl::StatusOr<std::vector<LoopNest>> unmerged_copy_loops(const Op* op) {
  if (const auto* concat = dyn_cast<Concat>(op))
    return piece_loops(op->result(), op->operands(), concat->attributes().axis, /*joins=*/true);
  if (const auto* split = dyn_cast<Split>(op))
    return piece_loops(op->operand(0), op->results(), split->attributes().axis, /*joins=*/false);
  if (isa<Slice>(op)) return slice_loops(op);
  if (const auto* pad = dyn_cast<Pad>(op)) return pad_loops(pad);
  if (!isa<Transpose, Expand>(op) && !op->kind().has(kPure | kView))
    return error("it does more than copy elements");
  LoopNest nest = nest_over(op->result(), op->result(), op->operand(0));
  Integers& strides = nest.operands[0].strides;
  if (const auto* transpose = dyn_cast<Transpose>(op))
    strides = permutation_of(transpose).apply(strides);
  if (op->kind().has(kView)) strides = nest.result.strides;
  return std::vector{std::move(nest)};
}

}  // namespace
}  // namespace lowering

absl::StatusOr<LoopNest> elementwise_loops(const Op* op) {
  COCO_CHECK(op, "elementwise_loops", "the op is null");
  const bool has_one_scale =
      isa<QuantizeLinear, DequantizeLinear>(op) && op->operand(1)->type().num_elements() == 1;
  if (!op->kind().has(kElementwise) && !has_one_scale) return error("it is not elementwise");
  COCO_RETURN_IF_ERROR(limit::static_shapes()(op));
  LoopNest nest = lowering::nest_over(op->result(), op->result(), nullptr);
  nest.operands.clear();
  for (const Value* x : op->operands())
    nest.operands.push_back(lowering::access_to(x, nest.sizes.size()));
  return lowering::merged(std::move(nest));
}

absl::StatusOr<std::vector<LoopNest>> copy_loops(const Op* op) {
  COCO_CHECK(op, "copy_loops", "the op is null");
  COCO_RETURN_IF_ERROR(limit::static_shapes()(op));
  COCO_ASSIGN_OR_RETURN(std::vector<LoopNest> nests, lowering::unmerged_copy_loops(op));
  for (LoopNest& nest : nests) nest = lowering::merged(std::move(nest));
  return nests;
}

absl::StatusOr<ReductionLoops> reduction_loops(const Op* op) {
  COCO_CHECK(op, "reduction_loops", "the op is null");
  const std::optional<Attribute> is_noop = op->any_attributes().find("noop_with_empty_axes");
  if (!is_noop) return error("it is no reduction");
  COCO_RETURN_IF_ERROR(limit::static_shapes()(op));
  COCO_ASSIGN_OR_RETURN(const Axes axes, lowering::axes_in(op, 1, 0));
  LoopNest outer = lowering::nest_over(op->operand(0), nullptr, op->operand(0));
  LoopNest inner = outer;
  outer.result.value = inner.result.value = op->result();
  int64_t stride = op->result()->type().num_elements() == 0 ? 0 : 1;
  for (size_t axis = outer.sizes.size(); axis-- > 0;) {
    const bool is_reduced =
        axes.empty() ? is_noop != true : std::count(axes.begin(), axes.end(), axis) > 0;
    (is_reduced ? outer : inner).sizes[axis] = 1;
    outer.result.strides[axis] = stride;
    stride *= outer.sizes[axis];
  }
  return ReductionLoops{lowering::merged(std::move(outer)), lowering::merged(std::move(inner))};
}

}  // namespace coco
