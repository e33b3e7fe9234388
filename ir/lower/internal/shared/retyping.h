// Having an op compute in another element type.
#ifndef COCO_IR_LOWER_INTERNAL_SHARED_RETYPING_H_
#define COCO_IR_LOWER_INTERNAL_SHARED_RETYPING_H_

#include <functional>
#include <optional>
#include <vector>

#include "coco/ir/graph/op.h"

namespace coco::lowering {

// The operands that hold data of the type `from`, if the op's type rule takes them as `to`, and
// `accepts`, unless it is null, takes the op then. Parameters, such as Resize's scales, are not
// among them. Nothing for an op that converts, has blocks or effects, or has no such operand.
std::optional<std::vector<size_t>> operands_to_retype(
    const Op* op, DType from, DType to, const std::function<bool(const Op*)>& accepts);

// Whether it matters that elements of that constant operand become 0: all of them, or some.
bool minds_vanishing(const Op* op, size_t index, bool all_vanish);

// Whether `wide` holds every value of `narrow`.
bool holds_all_of(DType wide, DType narrow);

}  // namespace coco::lowering

#endif  // COCO_IR_LOWER_INTERNAL_SHARED_RETYPING_H_
