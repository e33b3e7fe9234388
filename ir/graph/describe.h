// How messages refer to parts of a graph. The numbers are those that dump() prints.
#ifndef COCO_IR_GRAPH_DESCRIBE_H_
#define COCO_IR_GRAPH_DESCRIBE_H_

#include <string>

#include "absl/status/status.h"
#include "coco/core/diagnostic.h"
#include "coco/core/located_status.h"
#include "coco/ir/graph/block.h"

namespace coco {

// `%logits`, `%17`, or `%+2` for an unnamed argument or later result.
std::string describe(const Value* value);
// `Conv2D "stem"` if it has a name, and otherwise `Conv2D %17`.
std::string describe(const Op* op);
// `the graph's body`, or `block 1 of If %4`.
std::string describe(const Block* block);
// `operand 0 of ReLU %5`, or `output 0 of the graph's body`.
std::string describe(const Use* use);
// describe(op), followed by ` at LOCATION` if that is known.
std::string describe_with_location(const Op* op);

// Puts the op's location and description before `problem`:
//   net.py:3:7: Conv2D %1: the stride is 0
absl::Status error_at(const Op* op, const absl::Status& problem);

}  // namespace coco

#endif  // COCO_IR_GRAPH_DESCRIBE_H_
