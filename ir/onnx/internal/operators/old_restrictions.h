// What an older opset can spell, but does not allow.
#ifndef COCO_IR_ONNX_INTERNAL_OPERATORS_OLD_RESTRICTIONS_H_
#define COCO_IR_ONNX_INTERNAL_OPERATORS_OLD_RESTRICTIONS_H_

#include <cstdint>

#include "absl/status/status.h"
#include "coco/ir/graph/op.h"

namespace coco::internal::onnx {

absl::Status check_old_restrictions(const Op* op, int64_t opset);

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_OPERATORS_OLD_RESTRICTIONS_H_
