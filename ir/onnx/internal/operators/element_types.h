// The element types that ONNX's operators have gained from opset to opset.
#ifndef COCO_IR_ONNX_INTERNAL_OPERATORS_ELEMENT_TYPES_H_
#define COCO_IR_ONNX_INTERNAL_OPERATORS_ELEMENT_TYPES_H_

#include <cstdint>

#include "absl/status/status.h"
#include "coco/ir/graph/op.h"

namespace coco::internal::onnx {

// Fails if an operand or a result of `op`, which is written as `op_type`, is of a type that came
// later. The operators that once took only floats are among the Changes of operator_table.h.
absl::Status check_element_types(const Op* op, absl::string_view op_type, int64_t opset);

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_OPERATORS_ELEMENT_TYPES_H_
