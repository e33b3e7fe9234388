#include "coco/ir/ops/axes.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/str_join.h"
#include "coco/ir/ops/operands.h"

namespace coco::internal {

absl::StatusOr<Axes> resolve_axes(absl::string_view name, Sizes listed, size_t rank) {
  Axes axes;
  for (const int64_t entry : listed) {
    COCO_ASSIGN_OR_RETURN(const size_t axis, resolve_axis(entry, rank));
    if (std::find(axes.begin(), axes.end(), axis) != axes.end()) {
      return error(name, " is [", absl::StrJoin(listed, ","), "], expected no axis twice");
    }
    axes.push_back(axis);
  }
  return axes;
}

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

}  // namespace coco::internal
