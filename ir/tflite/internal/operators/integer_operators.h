// Which integer ops TFLite's kernels compute to the bit.
#ifndef COCO_IR_TFLITE_INTERNAL_OPERATORS_INTEGER_OPERATORS_H_
#define COCO_IR_TFLITE_INTERNAL_OPERATORS_INTEGER_OPERATORS_H_

#include "absl/status/status.h"
#include "coco/ir/ops/integer.h"

namespace coco::internal::tflite {

// Fails unless its scales, types and rounding are such as the runtimes take.
absl::Status check_integer_op(const Op* op, const IntegerForm& form);

}  // namespace coco::internal::tflite

#endif  // COCO_IR_TFLITE_INTERNAL_OPERATORS_INTEGER_OPERATORS_H_
