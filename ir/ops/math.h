// Functions of one float, as in the C library.
#ifndef COCO_IR_OPS_MATH_H_
#define COCO_IR_OPS_MATH_H_

#include "coco/ir/ops/elementwise.h"

namespace coco {

struct Sqrt : internal::UnaryOp<Sqrt> {
  static constexpr char kName[] = "coco.Sqrt";
};
struct Erf : internal::UnaryOp<Erf> {
  static constexpr char kName[] = "coco.Erf";
};
struct Tanh : internal::UnaryOp<Tanh> {
  static constexpr char kName[] = "coco.Tanh";
};

}  // namespace coco

#endif  // COCO_IR_OPS_MATH_H_
