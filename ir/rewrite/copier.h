#ifndef COCO_IR_REWRITE_COPIER_H_
#define COCO_IR_REWRITE_COPIER_H_

#include <functional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "coco/ir/graph/op_manager.h"

namespace coco::internal {

// Copies a few ops of a verified graph, in order. Unlike a Cloner, it costs nothing for the rest of
// the graph, and it may copy within one.
class Copier {
 public:
  // `outside` gives what a copy reads for a value that was not copied. It is asked once for each.
  Copier(OpManager& target, std::function<Value*(const Value*)> outside)
      : target_(target), outside_(std::move(outside)) {}

  // Returns a detached copy, nested blocks included.
  Op* copy(const Op* op);
  Value* mapped(const Value* value);

 private:
  void adopt(const Value* from, Value* to);

  OpManager& target_;
  std::function<Value*(const Value*)> outside_;
  absl::flat_hash_map<const Value*, Value*> values_;
};

}  // namespace coco::internal

#endif  // COCO_IR_REWRITE_COPIER_H_
