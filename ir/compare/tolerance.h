#ifndef COCO_IR_COMPARE_TOLERANCE_H_
#define COCO_IR_COMPARE_TOLERANCE_H_

#include "coco/ir/graph/dtype.h"

namespace coco {

// How far rounding may move an element, as a fraction of its tensor's largest finite magnitude. It
// is 0 for integers.
double rounding_tolerance(DType dtype);

}  // namespace coco

#endif  // COCO_IR_COMPARE_TOLERANCE_H_
