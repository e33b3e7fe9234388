// TFLite's runtimes, as something to lower a graph to.
#ifndef COCO_IR_TFLITE_TARGET_H_
#define COCO_IR_TFLITE_TARGET_H_

#include "coco/ir/lower/target.h"
#include "coco/ir/ops/integer.h"
#include "coco/ir/tflite/custom.h"

namespace coco {

// "tflite": the builtin operators of LiteRT, and the custom ones that are given.
Target tflite_target(const TfliteCustomOperators& custom = {});
// "tflite-micro": those that TFLite Micro has, with fixed shapes.
Target tflite_micro_target(const TfliteCustomOperators& custom = {});

// How TFLite Micro rounds that op, or LiteRT's reference kernels where Micro lacks the op or the
// type. It suits add_integer_rules(), for a target that is to give TFLite's integers.
IntegerRounding tflite_rounding(const AnyAttributes& float_op, DType operand);

}  // namespace coco

#endif  // COCO_IR_TFLITE_TARGET_H_
