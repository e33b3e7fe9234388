// Operands and attributes that list axes.
#ifndef COCO_IR_OPS_AXES_H_
#define COCO_IR_OPS_AXES_H_

#include <cstddef>
#include <optional>

#include "absl/container/inlined_vector.h"
#include "coco/ir/graph/type_context.h"

namespace coco::internal {

using Axes = absl::InlinedVector<size_t, 4>;

// `listed` counted from the front. Fails unless they are distinct axes of `rank`.
absl::StatusOr<Axes> resolve_axes(absl::string_view name, Sizes listed, size_t rank);

// The distinct axes, of `rank`, that an operand lists: all of them if it is absent, and nothing if
// its value is not known.
absl::StatusOr<std::optional<Axes>> axes_operand(const TypeContext& context, size_t index,
                                                 size_t rank);

}  // namespace coco::internal

#endif  // COCO_IR_OPS_AXES_H_
