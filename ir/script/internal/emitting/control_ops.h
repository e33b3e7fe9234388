// An If or a Loop while its blocks are filled. It joins the graph when it is closed, so whatever is
// emitted outside its blocks until then comes before it.
#ifndef COCO_IR_SCRIPT_INTERNAL_EMITTING_CONTROL_OPS_H_
#define COCO_IR_SCRIPT_INTERNAL_EMITTING_CONTROL_OPS_H_

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "coco/ir/ops/control_flow.h"
#include "coco/ir/script/internal/emitting/form.h"

namespace coco::internal::script {

class OpenOp {
 public:
  OpenOp(const OpenOp&) = delete;
  OpenOp& operator=(const OpenOp&) = delete;

 protected:
  OpenOp(Emitter& emitter, size_t offset) : emitter_(emitter), offset_(offset) {}
  // Destroys an op that has not been attached.
  ~OpenOp();

  absl::Status create(absl::string_view name, Operands operands);

  Emitter& emitter_;
  size_t offset_;
  Op* op_ = nullptr;
};

class OpenIf : OpenOp {
 public:
  OpenIf(Emitter& emitter, size_t offset) : OpenOp(emitter, offset) {}

  // `condition` is a bool or a bool[].
  absl::Status open(const Item& condition);
  absl::Status inside(If::Branch branch, absl::FunctionRef<absl::Status()> fill) {
    return emitter_.inside(op_->block(branch), offset_, fill);
  }
  // What is `a` after the one branch and `b` after the other. It is Unusable if no form holds both.
  absl::StatusOr<Item> merge(const Item& a, const Item& b);
  // What is `item` after `branch`, and will not be read after the other. `spare` is any item of the
  // other branch, which may save a stand-in.
  absl::StatusOr<Item> pass_out(If::Branch branch, const Item& item, const Item& spare);
  // An If that gives nothing and does nothing is dropped.
  absl::Status close();

 private:
  absl::StatusOr<Item> merge_in_form(const Item& a, const Item& b, const Form& form);
  Value* result_for(std::pair<Value*, Value*> outputs);

  absl::flat_hash_map<std::pair<Value*, Value*>, Value*> results_;
};

class OpenLoop : OpenOp {
 public:
  OpenLoop(Emitter& emitter, size_t offset) : OpenOp(emitter, offset) {}

  // Either may be None.
  absl::Status open(const Item& trip_count, const Item& condition);
  absl::Status inside(absl::FunctionRef<absl::Status()> fill) {
    return emitter_.inside(body(), offset_, fill);
  }
  Item iteration() const { return {Number{body()->argument(0)}}; }

  // Before the body: starts to carry `first`, and gives what the body sees of it.
  absl::StatusOr<Item> enter(const Item& first, const Form& form);
  // After the body, for each enter() in order: gives what follows the loop.
  absl::StatusOr<Item> leave(const Item& next, const Form& form);
  // After all leave()s: `item` as of the last iteration. It must not be read if there was none.
  absl::StatusOr<Item> pass_out(const Item& item);
  // Likewise for a bool, which is `first` if there was no iteration.
  absl::StatusOr<Item> pass_out_flag(bool first, const Item& flag);
  // `goes_on` is None if open() had no condition.
  absl::Status close(const Item& goes_on);

 private:
  Block* body() const { return op_->block(0); }
  Value* add_first(Value* first, const Type& type);
  Value* add_next(Value* next);
  absl::StatusOr<Value*> value_in_body(const Item& item, const Form& form);

  std::vector<Value*> operands_;
  absl::flat_hash_map<Value*, Value*> results_;  // By the body's output.
};

}  // namespace coco::internal::script

#endif  // COCO_IR_SCRIPT_INTERNAL_EMITTING_CONTROL_OPS_H_
