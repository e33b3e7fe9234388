#ifndef COCO_IR_EDIT_INTERNAL_RETYPING_H_
#define COCO_IR_EDIT_INTERNAL_RETYPING_H_

#include "coco/ir/graph/inference.h"
#include "coco/ir/graph/internal/inference/type_log.h"
#include "coco/ir/graph/side_table.h"

namespace coco::internal {

// Carries changes of type down a graph. Whatever does not depend on them keeps what it states.
class Retyper {
 public:
  explicit Retyper(const OpManager& ops) : changed_(ops) {}

  // `value` may have another type or other elements than the ops that read it were typed for.
  void mark(const Value* value) { changed_[value] = true; }
  void set_type(Value* value, const Type& type);
  // Infers `op`, and the ops inside it, if they read a marked value, and marks their results.
  absl::Status update(Op* op);
  // The old types come back unless this is called with OK.
  absl::Status keep_if(absl::Status outcome) { return log_.keep_if(std::move(outcome)); }

 private:
  ValueMap<bool> changed_;
  SignatureCache cache_;
  TypeLog log_;
};

}  // namespace coco::internal

#endif  // COCO_IR_EDIT_INTERNAL_RETYPING_H_
