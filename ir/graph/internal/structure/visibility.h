#ifndef COCO_IR_GRAPH_INTERNAL_STRUCTURE_VISIBILITY_H_
#define COCO_IR_GRAPH_INTERNAL_STRUCTURE_VISIBILITY_H_

#include <memory>

#include "coco/ir/graph/op_manager.h"

namespace coco::internal {

// Says where a value may be read, in a verified graph. Ops keep no order numbers, so this makes its
// own for a block when a value is far from its reader. Between calls ops may be inserted and
// erased, but not moved. A call is O(1), amortised over the size of the block.
class Visibility {
 public:
  Visibility();
  ~Visibility();

  // Whether an op in `block` may read `value` if it stands before `position`, or last if that is
  // null.
  bool allows(const Value* value, const Block* block, const Op* position);

 private:
  class Numbering;
  std::unique_ptr<Numbering> numbering_;  // Made when first needed.
};

}  // namespace coco::internal

#endif  // COCO_IR_GRAPH_INTERNAL_STRUCTURE_VISIBILITY_H_
