// Ops that take their operands with the axes rearranged, once the places that name them are
// changed.
#ifndef COCO_IR_LOWER_INTERNAL_SHARED_NAMED_AXES_H_
#define COCO_IR_LOWER_INTERNAL_SHARED_NAMED_AXES_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "coco/ir/graph/interfaces.h"
#include "coco/ir/graph/op.h"

namespace coco::lowering {

// A bit for each axis.
using AxisSet = uint32_t;

inline AxisSet first_axes(size_t count) { return static_cast<AxisSet>((uint64_t{1} << count) - 1); }
inline bool has_axis(AxisSet axes, size_t axis) { return (axes >> axis & 1) != 0; }

// An op's AxisMap, in terms of its frame: the axes that AxisMap::Naming counts in.
struct NamedAxes {
  // Nothing unless the op is pure, has a naming, and lines its operands up with the frame.
  static std::optional<NamedAxes> of(const Op* op);

  // Whether the op finds the axes that it works along by their places alone.
  bool goes_by_place() const {
    return naming.attribute.empty() && !naming.operand && naming.per_axis_operands.empty();
  }

  struct Renamed {
    AnyAttributes attributes;
    Tensor axes;  // For the naming's operand. Null if that is to stay as it is.
  };
  // What names `new_place(axis)` for each axis that `op` names.
  Renamed rename(const Op* op, absl::FunctionRef<size_t(size_t)> new_place) const;

  AxisMap::Naming naming;
  size_t rank = 0;
  AxisSet worked = 0;  // Those that are not parallel.
  AxisSet in_results = 0;
  // Empty for an operand that stays as it is, such as a parameter or one of one element.
  absl::InlinedVector<AxisSet, 4> in_operands;
};

}  // namespace coco::lowering

#endif  // COCO_IR_LOWER_INTERNAL_SHARED_NAMED_AXES_H_
