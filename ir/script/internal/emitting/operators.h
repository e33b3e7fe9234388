// Python's operators. Each gives a constant where it can, and otherwise makes ops.
#ifndef COCO_IR_SCRIPT_INTERNAL_EMITTING_OPERATORS_H_
#define COCO_IR_SCRIPT_INTERNAL_EMITTING_OPERATORS_H_

#include <cstddef>

#include "coco/ir/script/internal/emitting/emitter.h"

namespace coco::internal::script {

// -, +, ~ and `not`.
absl::StatusOr<Item> unary(Emitter& emitter, absl::string_view op, const Item& x, size_t offset);
// Arithmetic, the bitwise operators, comparisons, `is` and `is not`.
absl::StatusOr<Item> binary(Emitter& emitter, const Item& a, absl::string_view op, const Item& b,
                            size_t offset);

// What bool(x) is in Python: a constant, or a bool[].
absl::StatusOr<Item> truth_of(Emitter& emitter, const Item& x, size_t offset);
// An integer or a Number, from one of those or from a tensor of one integer. `what` names it.
absl::StatusOr<Item> to_integer(Emitter& emitter, const Item& x, absl::string_view what,
                                size_t offset);

}  // namespace coco::internal::script

#endif  // COCO_IR_SCRIPT_INTERNAL_EMITTING_OPERATORS_H_
