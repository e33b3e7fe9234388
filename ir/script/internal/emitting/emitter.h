#ifndef COCO_IR_SCRIPT_INTERNAL_EMITTING_EMITTER_H_
#define COCO_IR_SCRIPT_INTERNAL_EMITTING_EMITTER_H_

#include <cstddef>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "coco/ir/script/internal/compiling/batch.h"

namespace coco::internal::script {

// Turns items into values, and calls into ops. Each error points at `offset`.
class Emitter {
 public:
  // With no builder, as for a default value, whatever would make an op is an error.
  Emitter(Batch& batch, FunctionBuilder* builder);

  Batch& batch() const { return batch_; }
  const Source& source() const { return source_; }
  // After locate() has succeeded.
  FunctionBuilder& builder() const { return *builder_; }

  absl::StatusOr<Item> call_op(const OpKind& kind, const Arguments& arguments, size_t offset);
  absl::StatusOr<Item> call_function(Function& callee, const Arguments& arguments, size_t offset);
  absl::StatusOr<Item> call_method(const std::string& path, const Arguments& arguments,
                                   size_t offset);
  absl::StatusOr<Item> parameter(const std::string& path, size_t offset);

  // For the ops that syntax stands for. They too must be in the op set.
  absl::StatusOr<const OpKind*> find_op(absl::string_view name, size_t offset) const;
  absl::StatusOr<Item> create(absl::string_view op_name, Operands operands, size_t offset);
  // Its operands become values as in call_op().
  absl::StatusOr<Item> apply(const AnyAttributes& attributes, absl::Span<const Item> operands,
                             size_t offset);

  // A number or a list of them gets `dtype`, or its natural one. `what` names it in an error.
  absl::StatusOr<Value*> to_value(const Item& item, DType dtype, absl::string_view what,
                                  size_t offset);
  // The same with the element type of `peer`, if that is not null.
  absl::StatusOr<Value*> to_value_like(const Item& item, Value* peer, absl::string_view what,
                                       size_t offset);
  // Makes no op if it has that element type already.
  absl::StatusOr<Value*> cast(Value* value, DType dtype, size_t offset);

  // Locates an error from a part that knows no locations.
  absl::StatusOr<Item> at(size_t offset, absl::StatusOr<Item> item) const {
    if (!item.ok()) return source_.error(offset, item.status().message());
    return item;
  }
  absl::StatusOr<Item> group(std::vector<Item> items, bool is_list, size_t offset) const {
    return at(offset, Group::make(std::move(items), is_list));
  }

  // Gives new ops this location.
  absl::Status locate(size_t offset);
  // New ops go to `block` while `fill` runs.
  absl::Status inside(Block* block, size_t offset, absl::FunctionRef<absl::Status()> fill);
  int block_depth() const { return block_depth_; }
  // Attaches an op whose blocks are filled, and infers its types.
  absl::Status insert(Op* op, size_t offset);

  // Fails if the script has used up its steps, or the function its ops.
  absl::Status check_limits(size_t offset) const;

  // Says that ops have been made in case they are needed, as for each size in x.shape.
  void note_spare_ops() { has_spare_ops_ = true; }
  bool has_spare_ops() const { return has_spare_ops_; }
  // The first index that is out of range. It is only reported once the code around it is sure to
  // stay, since a loop's body is compiled again if a size turns out to change.
  absl::Status& bad_index() { return bad_index_; }

 private:
  absl::StatusOr<Item> create(const AnyAttributes& attributes, Operands operands, size_t offset);
  absl::StatusOr<Item> bind_operands(const AnyAttributes& attributes, absl::Span<const Item> items,
                                     size_t offset);
  Value* constant_for(KnownTensor& known);
  absl::StatusOr<Value*> stack_scalars(const Group& list, DType dtype, absl::string_view what,
                                       size_t offset);
  absl::StatusOr<std::vector<Value*>> bind(absl::string_view callee, const FunctionSchema& schema,
                                           const Arguments& arguments, size_t offset);
  bool should_inline(const FunctionSchema& callee) const;
  absl::StatusOr<Item> pack(const FunctionBuilder::Results& results, size_t offset) const;

  Batch& batch_;
  const Source& source_;
  FunctionBuilder* builder_;
  bool knows_input_types_ = true;
  bool has_spare_ops_ = false;
  int block_depth_ = 0;
  size_t located_at_ = ~size_t{0};
  absl::Status bad_index_;
};

}  // namespace coco::internal::script

#endif  // COCO_IR_SCRIPT_INTERNAL_EMITTING_EMITTER_H_
