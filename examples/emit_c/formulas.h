// The C for one element of an op that works element by element.
#ifndef COCO_EXAMPLES_EMIT_C_FORMULAS_H_
#define COCO_EXAMPLES_EMIT_C_FORMULAS_H_

#include <optional>
#include <string>

#include "coco/ir/cpu/multipliers.h"
#include "coco/ir/graph/op.h"

namespace emit_c {

// An expression in the op's operands, which are called a, b and c. Nothing if there is none.
std::optional<std::string> formula_of(const coco::Op* op);

// Clamps `steps` above the zero point to the range of an integer op's result.
std::string quantized(const coco::Op* op, const coco::IntegerScaling& scaling,
                      const std::string& steps);
// x times the multiplier.
std::string rescaled(const std::string& x, const coco::FixedPointMultiplier& multiplier);

}  // namespace emit_c

#endif  // COCO_EXAMPLES_EMIT_C_FORMULAS_H_
