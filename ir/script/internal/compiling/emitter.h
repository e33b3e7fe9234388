#ifndef COCO_IR_SCRIPT_INTERNAL_COMPILING_EMITTER_H_
#define COCO_IR_SCRIPT_INTERNAL_COMPILING_EMITTER_H_

#include <cstddef>
#include <vector>

#include "coco/ir/script/internal/compiling/batch.h"

namespace coco::internal::script {

// Turns operations on items into ops. Each error points at `offset`.
class Emitter {
 public:
  // With no builder, as for a default value, whatever would make an op is an error.
  Emitter(Batch& batch, FunctionBuilder* builder);

  absl::StatusOr<Item> unary(absl::string_view op, const Item& x, size_t offset);
  absl::StatusOr<Item> binary(const Item& a, absl::string_view op, const Item& b, size_t offset);
  absl::StatusOr<Item> call_op(const OpKind& kind, const Arguments& arguments, size_t offset);
  absl::StatusOr<Item> call_function(Function& callee, const Arguments& arguments, size_t offset);
  absl::StatusOr<Item> call_method(const std::string& path, const Arguments& arguments,
                                   size_t offset);
  absl::StatusOr<Item> parameter(const std::string& path, size_t offset);

  // A literal becomes a constant of `dtype`, or of its natural one. `what` names it in an error.
  absl::StatusOr<Value*> to_value(const Item& item, DType dtype, absl::string_view what,
                                  size_t offset);

 private:
  absl::Status locate(size_t offset);
  absl::StatusOr<Item> create(const AnyAttributes& attributes, Operands operands, size_t offset);
  absl::StatusOr<Item> create(absl::string_view op_name, Operands operands, size_t offset);
  // A literal takes the element type of `peer`, if that is not null.
  absl::StatusOr<Value*> to_value_like(const Item& item, Value* peer, absl::string_view what,
                                       size_t offset);
  absl::StatusOr<std::vector<Value*>> bind(absl::string_view callee, const FunctionSchema& schema,
                                           const Arguments& arguments, size_t offset);
  bool should_inline(const FunctionSchema& callee) const;
  absl::StatusOr<Item> pack(const FunctionBuilder::Results& results, size_t offset) const;

  Batch& batch_;
  const Source& source_;
  FunctionBuilder* builder_;
  bool knows_input_types_ = true;
  size_t located_at_ = ~size_t{0};
};

}  // namespace coco::internal::script

#endif  // COCO_IR_SCRIPT_INTERNAL_COMPILING_EMITTER_H_
