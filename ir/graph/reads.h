#ifndef COCO_IR_GRAPH_READS_H_
#define COCO_IR_GRAPH_READS_H_

#include <vector>

#include "coco/ir/graph/block.h"

namespace coco {

// The values from outside `op` that it needs: its operands, and then what its blocks read from
// around it. Each is listed once. O(the op and all inside it).
std::vector<Value*> values_read_by(Op* op);
std::vector<const Value*> values_read_by(const Op* op);

}  // namespace coco

#endif  // COCO_IR_GRAPH_READS_H_
