#include "coco/ir/ops/internal/operands/axes.h"

#include <algorithm>
#include <numeric>

#include "coco/ir/graph/known_values.h"
#include "coco/ir/ops/internal/operands/parameter_operands.h"

namespace coco::internal {

absl::StatusOr<std::optional<Axes>> axes_operand(const TypeContext& context, size_t index,
                                                 size_t rank) {
  Axes axes;
  if (!context.has(index)) {
    axes.resize(rank);
    std::iota(axes.begin(), axes.end(), 0);
    return axes;
  }
  COCO_RETURN_IF_ERROR(context.dtype(kIndexTypes, {index}).status());
  const Type& type = context.type(index);
  if (type.has_rank() && type.rank() > 1) return context.mismatch(index, "a list");
  const bool is_list = type.has_rank() && type.rank() == 1;
  COCO_ASSIGN_OR_RETURN(
      const std::optional<Shape> listed,
      is_list ? list_operand(context, index, kIndexTypes) : context.integers(index));
  if (!listed) return std::nullopt;
  absl::InlinedVector<int64_t, 4> values;
  for (const Dim& entry : *listed) {
    if (!entry.is_static()) return std::nullopt;
    values.push_back(entry.value());
  }
  COCO_ASSIGN_OR_RETURN(axes, resolve_axes(context.name(index), values, rank));
  return axes;
}

std::optional<std::vector<int64_t>> listed_axes(const Op* op, size_t index) {
  if (op->operand(index)) return as_static(operand_integers(op, index));
  const Type& type = op->operand(0)->type();
  if (!type.has_rank()) return std::nullopt;
  std::vector<int64_t> all(type.rank());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

std::vector<int64_t> axes_from(const Op* op, int64_t first) {
  const Type& type = op->result()->type();
  const auto rank = static_cast<int64_t>(type.has_rank() ? type.rank() : 0);
  std::vector<int64_t> axes;
  for (int64_t axis = first < 0 ? first + rank : first; axis < rank; ++axis) axes.push_back(axis);
  return axes;
}

std::optional<AxisMap> map_without(const Op* op, Sizes removed) {
  const Type& type = op->operand(0)->type();
  if (!type.has_rank()) return std::nullopt;
  const absl::StatusOr<Axes> gone = resolve_axes("axes", removed, type.rank());
  if (!gone.ok()) return std::nullopt;
  std::vector<AxisMap::Axis> axes;
  for (size_t axis = 0, kept = 0; axis < type.rank(); ++axis) {
    const bool is_gone = std::count(gone->begin(), gone->end(), axis) > 0;
    axes.push_back(is_gone ? AxisMap::Axis::dropped() : AxisMap::Axis::parallel(kept++));
  }
  return AxisMap{{axes}};
}

}  // namespace coco::internal
