// Between the values on a stack and those in a graph.
#ifndef COCO_IR_MODULE_INTERNAL_CALLING_STACK_CONVERSION_H_
#define COCO_IR_MODULE_INTERNAL_CALLING_STACK_CONVERSION_H_

#include "absl/status/statusor.h"
#include "coco/ir/exec/datum.h"
#include "coco/ir/module/schema.h"

namespace coco::internal {

// A number becomes a scalar: of `wanted`'s element type if it has one, and otherwise bool, i64 or
// f32. A tuple becomes a sequence. Fails with "is FOUND, expected WANTED", also for a number that
// the element type cannot hold.
absl::StatusOr<Datum> to_datum(const StackValue& value, const Type& wanted);

// The reverse: a scalar becomes a number if `wanted` is one.
StackValue to_stack_value(Datum datum, const StackType& wanted);

}  // namespace coco::internal

#endif  // COCO_IR_MODULE_INTERNAL_CALLING_STACK_CONVERSION_H_
