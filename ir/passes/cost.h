#ifndef COCO_IR_PASSES_COST_H_
#define COCO_IR_PASSES_COST_H_

#include "coco/ir/graph/op.h"

namespace coco::internal {

// About how many multiplications or comparisons an op takes whose operands are all constants, where
// that can be far more than the elements that it reads and writes. Otherwise 0.
double heavy_steps(const Op* op);

}  // namespace coco::internal

#endif  // COCO_IR_PASSES_COST_H_
