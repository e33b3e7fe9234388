// What several rules build.
#ifndef COCO_IR_PASSES_INTERNAL_RULES_BUILDING_H_
#define COCO_IR_PASSES_INTERNAL_RULES_BUILDING_H_

#include <cstdint>
#include <vector>

#include "coco/ir/rewrite/rewriter.h"

namespace coco::builtin {

using Integers = std::vector<int64_t>;

const Value* integers_constant(Rewriter& rewriter, const Integers& values);

// `x` with that shape, through a Reshape with a constant operand if it needs one. Null unless
// its symbols are one, or are all the same as `x`'s on their axes.
const Value* reshape_to(Rewriter& rewriter, const Value* x, const Shape& shape);

// Replaces the root by a constant of that static type, unless a number does not fit it.
bool replace_with_integers(Rewriter& rewriter, const Type& type, const Integers& numbers);

// Replaces the root by the results of one new op.
bool replace_with_op(Rewriter& rewriter, const AnyAttributes& attributes, Values operands);

// A view that may be dropped.
inline bool is_pure_view(const OpKind& kind) { return kind.has(kPure | kView); }

}  // namespace coco::builtin

#endif  // COCO_IR_PASSES_INTERNAL_RULES_BUILDING_H_
