#include "coco/ir/lower/lookup_table.h"

#include <cstdint>
#include <numeric>
#include <vector>

#include "coco/core/located_status.h"
#include "coco/ir/exec/code.h"
#include "coco/ir/graph/builder.h"
#include "coco/ir/graph/constant.h"

namespace coco {

const Value* table_operand(const Op* op) {
  COCO_CHECK(op, "table_operand", "the op is null");
  if (!op->kind().has(kPure | kElementwise)) return nullptr;
  const Value* found = nullptr;
  for (const Value* x : op->operands()) {
    if (!x || x == found || (constant_of(x) && x->type().num_elements() == 1)) continue;
    if (found || !DTypeSet{DType::kI8, DType::kU8}.contains(x->type().dtype())) return nullptr;
    found = x;
  }
  return found;
}

absl::StatusOr<Tensor> tabulate(const Op* op, const Backend& backend) {
  constexpr int64_t kBytes = 256;
  const Value* varying = table_operand(op);
  if (!varying) return error("it is no function of one byte");
  void* data = nullptr;
  COCO_ASSIGN_OR_RETURN(const Tensor bytes,
                        Tensor::allocate(varying->type().dtype(), {kBytes}, &data));
  std::iota(static_cast<uint8_t*>(data), static_cast<uint8_t*>(data) + kBytes, 0);

  Graph alone;
  Builder builder(alone);
  std::vector<Value*> operands;
  for (const Value* x : op->operands()) {
    // A scalar stays one, and any other constant gets the rank of the list of bytes.
    const Tensor* constant = x == varying ? &bytes : constant_of(x);
    operands.push_back(!x                     ? nullptr
                       : constant->rank() > 1 ? builder.constant(*constant->reshape({1}))
                                              : builder.constant(*constant));
  }
  alone.add_output("", builder.create(op->any_attributes(), operands)->result());
  COCO_RETURN_IF_ERROR(builder.status());
  COCO_ASSIGN_OR_RETURN(const auto code, Code::compile(alone, backend));
  const absl::StatusOr<std::vector<Datum>> results = code->run({});
  if (!results.ok())
    return with_context(results.status(), "while it was run on all 256 bytes, for a table");
  return results->front().tensor();
}

}  // namespace coco
