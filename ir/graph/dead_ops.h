#ifndef COCO_IR_GRAPH_DEAD_OPS_H_
#define COCO_IR_GRAPH_DEAD_OPS_H_

#include <cstddef>

#include "coco/ir/graph/block.h"

namespace coco {

// Erases each op of the block, and of the blocks inside it, that has no effects and whose results
// nothing needs. Returns how many, not counting those inside them. O(ops).
size_t erase_dead_ops(Block* block);

}  // namespace coco

#endif  // COCO_IR_GRAPH_DEAD_OPS_H_
