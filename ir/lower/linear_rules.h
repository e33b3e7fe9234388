// For a target whose dense layer is Linear. See docs/lowering.md.
#ifndef COCO_IR_LOWER_LINEAR_RULES_H_
#define COCO_IR_LOWER_LINEAR_RULES_H_

#include "coco/ir/lower/target.h"

namespace coco {

// Has lower() make a Linear of a Gemm, and of a MatMul by a constant. A constant that is added to
// the channels of a Linear or a channels-last convolution becomes its bias.
//
//   MatMul(x, w) + b
//   Linear(x, Transpose(w), b)
void add_linear_rules(Target& target);

}  // namespace coco

#endif  // COCO_IR_LOWER_LINEAR_RULES_H_
