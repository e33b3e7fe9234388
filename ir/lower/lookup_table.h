// Functions of one byte, as tables. See docs/emitting.md.
#ifndef COCO_IR_LOWER_LOOKUP_TABLE_H_
#define COCO_IR_LOWER_LOOKUP_TABLE_H_

#include "absl/status/statusor.h"
#include "coco/ir/exec/backend.h"
#include "coco/ir/graph/op.h"
#include "coco/ir/graph/tensor.h"

namespace coco {

// The one operand that varies, if the op is pure and elementwise, that operand has i8 or u8, and
// each other is a constant of one element. Otherwise null.
const Value* table_operand(const Op* op);

// What such an op gives for each of the 256 bytes, as `backend` computes it. A negative number is
// at the index of its byte, so -1 comes last.
absl::StatusOr<Tensor> tabulate(const Op* op, const Backend& backend);

}  // namespace coco

#endif  // COCO_IR_LOWER_LOOKUP_TABLE_H_
