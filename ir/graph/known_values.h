// What is known of a value's elements before the graph runs. See also constant_of().
#ifndef COCO_IR_GRAPH_KNOWN_VALUES_H_
#define COCO_IR_GRAPH_KNOWN_VALUES_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "coco/ir/graph/constant.h"

namespace coco {

// Whether `value` is a constant of numbers or bools, all equal to `number`. False for null.
bool is_splat_of(const Value* value, double number);

// The elements of a small tensor of integers or bools, each of which may be symbolic or unknown. As
// TypeContext::integers does, they follow shape arithmetic up the graph. Nothing if the operand is
// absent, or the number of elements is not known.
std::optional<Shape> operand_integers(const Op* op, size_t index);
// The same for the one result of an op that does shape arithmetic.
std::optional<Shape> result_integers(const Op* op);

// The numbers, if every one is known: as_static(operand_integers(op, Pad::kPads)).
std::optional<std::vector<int64_t>> as_static(const std::optional<Shape>& dims);

// The one element of a condition, if that is known.
std::optional<bool> known_condition(const Op* op, size_t index);

}  // namespace coco

#endif  // COCO_IR_GRAPH_KNOWN_VALUES_H_
