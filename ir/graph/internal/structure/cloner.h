#ifndef COCO_IR_GRAPH_INTERNAL_STRUCTURE_CLONER_H_
#define COCO_IR_GRAPH_INTERNAL_STRUCTURE_CLONER_H_

#include <utility>
#include <vector>

#include "coco/ir/graph/internal/structure/access.h"

namespace coco::internal {

// Copies ops from one manager to another, with their notes and nested blocks. It never writes to
// the source and does not recurse. Making one is O(size of the source).
class Cloner {
 public:
  Cloner(const OpManager& source, OpManager& target);

  // Copies that would read `from` read `to`.
  void map(const Value* from, Value* to) { values_[from] = to; }
  // Null if `from` is neither mapped nor copied yet.
  Value* mapped(const Value* from) const { return values_[from]; }

  // Returns a detached copy.
  Op* copy_op(const Op* op);
  // Gives `to`, which is empty, the arguments, ops and outputs of `from`.
  void copy_block(const Block* from, Block* to);
  // Each block that was copied since the last finish(), with its copy.
  const std::vector<std::pair<const Block*, Block*>>& blocks() const { return blocks_; }
  // Links whatever was read before it was copied, and the outputs of blocks. Every value that the
  // copies read must be mapped or copied by now.
  void finish();

 private:
  template <class T>
  void copy_notes(const T* from, T* to);
  const InternedType* copy_type(const Value* value);
  Value* operand_for(const Value* value, bool& is_complete) const;
  Op* copy_compact(const Op* op);
  Op* copy_with_extras(const Op* op);
  void copy_waiting_blocks();

  const OpManager& source_;
  OpManager& target_;
  bool shares_attributes_;
  ValueArray<Value*> values_;
  std::vector<const InternedType*> types_;
  std::vector<std::pair<const Op*, Op*>> incomplete_ops_;
  std::vector<std::pair<const Block*, Block*>> blocks_;
  size_t blocks_filled_ = 0;
};

}  // namespace coco::internal

#endif  // COCO_IR_GRAPH_INTERNAL_STRUCTURE_CLONER_H_
