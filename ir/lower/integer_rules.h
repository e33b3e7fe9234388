// From float ops between DequantizeLinear and QuantizeLinear to integer ops. See docs/integers.md.
#ifndef COCO_IR_LOWER_INTEGER_RULES_H_
#define COCO_IR_LOWER_INTEGER_RULES_H_

#include <functional>
#include <optional>
#include <string>

#include "coco/ir/lower/target.h"
#include "coco/ir/ops/integer.h"

namespace coco {

// How a chip rounds that op, when its first operand has that type.
using RoundingChoice = std::function<IntegerRounding(const AnyAttributes& float_op, DType operand)>;

// Has lower() make whichever integer ops the target accepts. Ops that only move elements then work
// on integers too, and activations of u8 become i8.
//
//   DequantizeLinear -> Pad -> Conv2D -> ReLU -> QuantizeLinear
//   Pad -> Integer<ChannelsLast<Conv2D>>
void add_integer_rules(Target& target, const RoundingChoice& rounding);

// A warning, if ops of the lowered graph compute in floats on values that were quantised.
std::optional<std::string> describe_float_fallbacks(const Graph& graph);

}  // namespace coco

#endif  // COCO_IR_LOWER_INTEGER_RULES_H_
