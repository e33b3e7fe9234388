#ifndef COCO_IR_GRAPH_INTERNAL_STRUCTURE_VISIBILITY_H_
#define COCO_IR_GRAPH_INTERNAL_STRUCTURE_VISIBILITY_H_

#include <cstddef>
#include <memory>

#include "coco/ir/graph/op_manager.h"

namespace coco::internal {

// Says where a value may be read, in a verified graph. Ops keep no order numbers, so this searches
// the block, and makes its own numbers once it has searched a lot. Between calls ops may be
// inserted and erased, but not moved. A call costs at most the distance from the value to its
// reader, and many calls cost O(1) each beyond the size of the graph.
class Visibility {
 public:
  Visibility();
  ~Visibility();

  // Whether an op in `block` may read `value` if it stands before `position`, or last if that is
  // null.
  bool allows(const Value* value, const Block* block, const Op* position);

 private:
  class Numbering;
  size_t steps_ = 0;                      // Of searching.
  std::unique_ptr<Numbering> numbering_;  // Made when first needed.
};

}  // namespace coco::internal

#endif  // COCO_IR_GRAPH_INTERNAL_STRUCTURE_VISIBILITY_H_
