#include "coco/ir/ops/slicing.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "coco/ir/graph/interfaces.h"
#include "coco/ir/ops/internal/operands/axes.h"
#include "coco/ir/ops/internal/operands/parameter_operands.h"

namespace coco {
namespace {

constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();

// The number of elements in start:end:step of an axis. The cases keep the expression short.
Dim slice_size(const Dim& size, Dim start, Dim end, const Dim& step) {
  if (!step.is_static()) return {};
  const bool is_reversed = step.value() < 0;
  if (is_reversed) {  // The same slice, seen from the other end.
    start = -1 - start;
    end = -1 - end;
    if (always_at_most(0, start)) start = min_of(start, max_of(size - 1, 0));
  }
  const Dim before_all = size.is_static() ? 0 - size : -kLargest;
  if (always_at_most(end, before_all)) return 0;
  if (always_at_most(start, before_all)) start = 0;

  const Dim stop = always_at_most(0, end)    ? min_of(end, size)
                   : always_at_most(end, -1) ? size + end
                                             : Dim();
  const Dim span = always_at_most(0, start)    ? stop - start
                   : always_at_most(start, -1) ? min_of(stop - size - start, stop)
                                               : Dim();
  const int64_t stride = is_reversed ? -std::max(step.value(), -kLargest) : step.value();
  const Dim count = ceil_div(max_of(span, 0), stride);
  return count.is_known() ? count : Dim();
}

}  // namespace

absl::StatusOr<Type> Slice::infer(const TypeContext& context) {
  std::optional<Shape> lists[kSteps + 1];
  for (const size_t index : {kStarts, kEnds, kAxes, kSteps}) {
    if (!context.has(index)) continue;
    COCO_ASSIGN_OR_RETURN(lists[index],
                          internal::list_operand(context, index, internal::kIndexTypes));
    if (lists[index] && lists[kStarts] && lists[index]->size() != lists[kStarts]->size()) {
      return context.mismatch(index, "the length of starts, ", lists[kStarts]->size());
    }
  }
  const Type& x = context.type(kX);
  if (!x.has_rank()) return Type::unranked(x.dtype());
  COCO_ASSIGN_OR_RETURN(const auto axes, internal::axes_operand(context, kAxes, x.rank()));
  if (!axes || !lists[kStarts] || !lists[kEnds] || (context.has(kSteps) && !lists[kSteps])) {
    return Type(x.dtype(), Shape(x.rank()));
  }
  const size_t count = lists[kStarts]->size();
  if (count > x.rank())
    return context.mismatch(kStarts, "no more than the rank of ", x.to_string());

  Shape shape = x.shape();
  for (size_t i = 0; i < count; ++i) {
    const Dim step = lists[kSteps] ? (*lists[kSteps])[i] : 1;
    if (step == 0) return error("steps is ", to_string(*lists[kSteps]), ", expected no 0");
    Dim& size = shape[(*axes)[i]];
    const Dim& end = (*lists[kEnds])[i];
    // ONNX Runtime reverses the axis here and the specification empties it, so the size is left
    // open until x is at hand.
    const bool is_disputed = (end == kLargest || end == INT32_MAX) && always_at_most(step, -1);
    size = is_disputed && !context.constant(kX) ? Dim()
                                                : slice_size(size, (*lists[kStarts])[i], end, step);
  }
  return Type(x.dtype(), std::move(shape));
}

std::optional<Shape> Slice::integers(const TypeContext& context) {
  std::optional<Shape> elements = context.matrix_integers(kX);
  const std::optional<Shape> starts = context.integers(kStarts);
  const std::optional<Shape> ends = context.integers(kEnds);
  if (!elements || !starts || !ends) return std::nullopt;
  Shape shape = context.type(kX).shape();
  const auto axes = internal::axes_operand(context, kAxes, shape.size());
  const auto steps = context.has(kSteps) ? context.integers(kSteps) : Shape(starts->size(), 1);
  if (!axes.ok() || !*axes || !steps) return std::nullopt;
  for (size_t i = 0; i < starts->size(); ++i) {
    const size_t axis = (**axes)[i];
    const Dim count = slice_size(shape[axis], (*starts)[i], (*ends)[i], (*steps)[i]);
    if (!(*starts)[i].is_static() || !count.is_static()) return std::nullopt;
    std::vector<int64_t> picks(count.value());
    for (int64_t k = 0; k < count.value(); ++k)
      picks[k] = internal::slice_start((*starts)[i].value(), shape[axis].value()) +
                 k * (*steps)[i].value();
    elements = internal::take_along(*elements, shape, axis, picks);
    shape[axis] = count;
  }
  return elements;
}

absl::StatusOr<std::vector<Type>> Split::infer(const TypeContext& context,
                                               const Attributes& attributes) {
  std::optional<Shape> pieces;
  if (context.has(kSplit)) {
    COCO_ASSIGN_OR_RETURN(pieces, internal::sizes_operand(context, kSplit));
  }
  if (!pieces && !attributes.num_outputs) {
    return error("num_outputs is none, expected it unless split has a static length");
  }
  const int64_t count = attributes.num_outputs.value_or(pieces ? pieces->size() : 0);
  if (count < 1 || count > kMaxOutputs) {
    return error("found ", count, " outputs, expected 1 to ", kMaxOutputs);
  }
  if (pieces && pieces->size() != static_cast<size_t>(count)) {
    return context.mismatch(kSplit, count, " sizes, one for each output");
  }
  const Type& x = context.type(kX);
  if (!x.has_rank()) return std::vector<Type>(count, Type::unranked(x.dtype()));

  Shape shape = x.shape();
  COCO_ASSIGN_OR_RETURN(const size_t axis, resolve_axis(attributes.axis, shape.size()));
  if (pieces) {
    COCO_RETURN_IF_ERROR(internal::check_pieces(*pieces, shape[axis]));
  } else {
    const Dim each = context.has(kSplit) ? Dim() : ceil_div(shape[axis], count);
    pieces.emplace(count, each).back() = shape[axis] - each * (count - 1);
    if (always_at_most(pieces->back(), -1)) {
      return context.mismatch(kX, "enough on axis ", axis, " for ", count, " pieces");
    }
  }
  std::vector<Type> results;
  for (const Dim& piece : *pieces) {
    shape[axis] = piece;
    results.emplace_back(x.dtype(), shape);
  }
  return results;
}

absl::Status internal::check_pieces(const Shape& pieces, const Dim& size) {
  const Dim total = std::accumulate(pieces.begin(), pieces.end(), Dim(0));
  if (!total.is_overflow() && !never_equal(total, size)) return absl::OkStatus();
  return error("split is ", to_string(pieces), ", expected a sum of ", size.to_string());
}

std::optional<AxisMap> Slice::axis_map() const {
  auto axes = internal::listed_axes(this, kAxes);
  const Dim count = operand(kStarts)->type().num_elements();
  if (!axes || !count.is_static()) return std::nullopt;
  axes->resize(std::min<size_t>(axes->size(), count.value()));
  return internal::named(AxisMap::aligned(this, 1, *axes), {"", kAxes});
}

std::optional<AxisMap> Split::axis_map() const { return AxisMap::along(this, 1, "axis"); }

}  // namespace coco
