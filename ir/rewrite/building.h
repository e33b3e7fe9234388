// What many rules build.
#ifndef COCO_IR_REWRITE_BUILDING_H_
#define COCO_IR_REWRITE_BUILDING_H_

#include <optional>
#include <vector>

#include "coco/ir/rewrite/rewriter.h"

namespace coco {

// A list of i64, such as axes or a shape.
const Value* integers_constant(Rewriter& rewriter, Sizes values);

// A scalar with the element type of `like`. For integers, it is clamped to their range.
const Value* scalar_constant(Rewriter& rewriter, double value, const Value* like);

// The operand with which a Reshape takes `from` to `shape`, using 0 and -1 for what is not a
// number. Nothing if there is none that holds for every size.
std::optional<std::vector<int64_t>> reshape_operand_for(const Type& from, const Shape& shape);

// `x` with that shape, through a Reshape if it needs one. If reshape_operand_for() gives nothing,
// it declines, and returns null.
const Value* reshape_to(Rewriter& rewriter, const Value* x, const Shape& shape);

// Replaces the root by the results of one new op.
bool replace_with_op(Rewriter& rewriter, const AnyAttributes& attributes, Values operands);

}  // namespace coco

#endif  // COCO_IR_REWRITE_BUILDING_H_
