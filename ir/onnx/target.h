// An ONNX opset, as something to lower a graph to.
#ifndef COCO_IR_ONNX_TARGET_H_
#define COCO_IR_ONNX_TARGET_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "coco/ir/lower/target.h"

namespace coco {

// It is named "onnx:13" and so on. It accepts what that opset holds as it is, in the element types
// that it allows there, and a graph that is lowered to it is then saved in it. Fails unless `opset`
// is from 7 to 29.
absl::StatusOr<Target> onnx_target(int64_t opset);

}  // namespace coco

#endif  // COCO_IR_ONNX_TARGET_H_
