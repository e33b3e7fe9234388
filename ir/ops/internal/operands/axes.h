// Operands and attributes that list axes.
#ifndef COCO_IR_OPS_INTERNAL_OPERANDS_AXES_H_
#define COCO_IR_OPS_INTERNAL_OPERANDS_AXES_H_

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "coco/ir/graph/interfaces.h"
#include "coco/ir/graph/shapes.h"
#include "coco/ir/graph/type_context.h"

namespace coco::internal {

// The distinct axes, of `rank`, that an operand lists: all of them if it is absent, and nothing if
// its value is not known.
absl::StatusOr<std::optional<Axes>> axes_operand(const TypeContext& context, size_t index,
                                                 size_t rank);

// The same for an op in a graph. Absent, it stands for all the axes of the first operand.
std::optional<std::vector<int64_t>> listed_axes(const Op* op, size_t index);

// `first` and all the axes after it, of the first result. Empty if its rank is not known.
std::vector<int64_t> axes_from(const Op* op, int64_t first);

// The axis map of an op that loses the `removed` axes of its first operand.
std::optional<AxisMap> map_without(const Op* op, Sizes removed);

// `map`, if there is one, with that naming.
inline std::optional<AxisMap> named(std::optional<AxisMap> map, AxisMap::Naming naming) {
  if (map) map->naming = std::move(naming);
  return map;
}

}  // namespace coco::internal

#endif  // COCO_IR_OPS_INTERNAL_OPERANDS_AXES_H_
