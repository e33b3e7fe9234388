// What several rules ask of a graph, and build in it.
#ifndef COCO_IR_PASSES_FACTS_H_
#define COCO_IR_PASSES_FACTS_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "coco/ir/ops/control_flow.h"
#include "coco/ir/rewrite/rewriter.h"

namespace coco::internal {

using Integers = std::vector<int64_t>;

// Whether the two certainly have the same shape.
bool same_shape(const Type& a, const Type& b);
// Whether broadcasting `other` against `type` certainly leaves `type`'s shape as it is.
bool stretches_to(const Type& other, const Type& type);
// Whether `value` is a constant of numbers or bools, all equal to `number`.
bool is_all(const Value* value, double number);

// What shape arithmetic knows of an operand, or of an op's result. See TypeContext::integers.
std::optional<Shape> operand_integers(const Op* op, size_t index);
std::optional<Shape> result_integers(const Op* op);
// The numbers, if all are known.
std::optional<Integers> as_numbers(const std::optional<Shape>& dims);

// Nothing unless the condition is known.
std::optional<If::Branch> taken_branch(const If* op);

// Attributes by name, for a rule that serves an op of every rank. Each requires that the op has it.
Attribute attribute_of(const Op* op, absl::string_view name);
Integers integers_attribute(const Op* op, absl::string_view name);
AnyAttributes attributes_with(const Op* op, const NamedAttributes& changes);

const Value* integers_constant(Rewriter& rewriter, const Integers& values);
// `x` with that shape, through a Reshape with a constant operand if it needs one. Null unless
// its symbols are one, or are all the same as `x`'s on their axes.
const Value* reshape_to(Rewriter& rewriter, const Value* x, const Shape& shape);

}  // namespace coco::internal

#endif  // COCO_IR_PASSES_FACTS_H_
