#ifndef COCO_IR_EDIT_SORT_H_
#define COCO_IR_EDIT_SORT_H_

#include "absl/status/status.h"
#include "coco/ir/graph/block.h"

namespace coco {

// Moves each op of the block after the ops that it reads, and otherwise leaves the order as it is.
// Ops with effects keep their order among themselves. Fails, naming an op on it, and changes
// nothing, if there is a cycle. Nested blocks are not sorted. O(size of the block).
absl::Status sort_topologically(Block* block);

}  // namespace coco

#endif  // COCO_IR_EDIT_SORT_H_
