// The rules that only TFLite needs.
#ifndef COCO_IR_TFLITE_INTERNAL_TARGET_RULES_H_
#define COCO_IR_TFLITE_INTERNAL_TARGET_RULES_H_

#include <vector>

#include "coco/ir/rewrite/rule.h"

namespace coco::internal::tflite {

std::vector<Rule> arithmetic_lowerings();
std::vector<Rule> movement_lowerings();
// It is one of those, and a fusion too.
Rule resize_sizing();

}  // namespace coco::internal::tflite

#endif  // COCO_IR_TFLITE_INTERNAL_TARGET_RULES_H_
