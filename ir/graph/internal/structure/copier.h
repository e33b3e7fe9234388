#ifndef COCO_IR_GRAPH_INTERNAL_STRUCTURE_COPIER_H_
#define COCO_IR_GRAPH_INTERNAL_STRUCTURE_COPIER_H_

#include <functional>
#include <utility>

#include "coco/ir/graph/mapping.h"

namespace coco::internal {

// Copies a few ops of a verified graph, in order, with their notes and types. Unlike a Cloner, it
// costs nothing for the rest of the graph, and it may copy within one.
class Copier {
 public:
  // `outside` gives what a copy reads for a value that was not copied. It is asked once for each.
  Copier(OpManager& target, std::function<Value*(const Value*)> outside)
      : target_(target), outside_(std::move(outside)) {}

  // Returns a detached copy, nested blocks included.
  Op* copy(const Op* op);
  Value* mapped(const Value* value);
  // Makes copies read `to` for `from`.
  void redirect(const Value* from, Value* to) { mapping_.add(from, to); }
  // The same, and gives `to` the type and the notes of `from`.
  void adopt(const Value* from, Value* to);
  const IrMapping& mapping() const { return mapping_; }

 private:
  OpManager& target_;
  std::function<Value*(const Value*)> outside_;
  IrMapping mapping_;
};

}  // namespace coco::internal

#endif  // COCO_IR_GRAPH_INTERNAL_STRUCTURE_COPIER_H_
