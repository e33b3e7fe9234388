// Results that specifications leave to the implementation. Folding one would pick a side.
#ifndef COCO_IR_PASSES_INTERNAL_RULES_OPEN_RESULTS_H_
#define COCO_IR_PASSES_INTERNAL_RULES_OPEN_RESULTS_H_

#include "coco/ir/exec/kernel.h"
#include "coco/ir/graph/op.h"

namespace coco::builtin {

// Why another implementation may not give `result`, which `kernel` made of the op's constant
// operands. Null if any must.
const char* why_open(const Op* op, const Kernel& kernel, const Tensor& result);

// Whether implementations agree on every bit of what the op gives, and not just within rounding.
bool has_one_rounding(const Op* op);

}  // namespace coco::builtin

#endif  // COCO_IR_PASSES_INTERNAL_RULES_OPEN_RESULTS_H_
