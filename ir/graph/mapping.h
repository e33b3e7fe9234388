#ifndef COCO_IR_GRAPH_MAPPING_H_
#define COCO_IR_GRAPH_MAPPING_H_

#include "absl/container/flat_hash_map.h"
#include "coco/ir/graph/op_manager.h"

namespace coco {

// Which op or value of one graph stands for each of another: what Graph::clone and copy_ops made.
// Both graphs may change meanwhile, but it must not outlive the second.
class IrMapping {
 public:
  // Null if `original` has no counterpart, or that has been erased.
  Value* operator[](const Value* original) const;
  Op* operator[](const Op* original) const;

  // Every `counterpart` is of one graph. Each replaces an earlier one.
  void add(const Value* original, Value* counterpart);
  void add(const Op* original, Op* counterpart);

 private:
  OpManager* target_ = nullptr;
  absl::flat_hash_map<Handle<const Value>, Handle<Value>> values_;
  absl::flat_hash_map<Handle<const Op>, Handle<Op>> ops_;
};

}  // namespace coco

#endif  // COCO_IR_GRAPH_MAPPING_H_
