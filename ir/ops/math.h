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
struct Exp : internal::UnaryOp<Exp> {
  static constexpr char kName[] = "coco.Exp";
};
struct Log : internal::UnaryOp<Log> {
  static constexpr char kName[] = "coco.Log";
};
struct Sin : internal::UnaryOp<Sin> {
  static constexpr char kName[] = "coco.Sin";
};
struct Cos : internal::UnaryOp<Cos> {
  static constexpr char kName[] = "coco.Cos";
};
struct Tan : internal::UnaryOp<Tan> {
  static constexpr char kName[] = "coco.Tan";
};
struct Asin : internal::UnaryOp<Asin> {
  static constexpr char kName[] = "coco.Asin";
};
struct Acos : internal::UnaryOp<Acos> {
  static constexpr char kName[] = "coco.Acos";
};
struct Atan : internal::UnaryOp<Atan> {
  static constexpr char kName[] = "coco.Atan";
};
struct Sinh : internal::UnaryOp<Sinh> {
  static constexpr char kName[] = "coco.Sinh";
};
struct Cosh : internal::UnaryOp<Cosh> {
  static constexpr char kName[] = "coco.Cosh";
};
struct Asinh : internal::UnaryOp<Asinh> {
  static constexpr char kName[] = "coco.Asinh";
};
struct Acosh : internal::UnaryOp<Acosh> {
  static constexpr char kName[] = "coco.Acosh";
};
struct Atanh : internal::UnaryOp<Atanh> {
  static constexpr char kName[] = "coco.Atanh";
};
struct Ceil : internal::UnaryOp<Ceil> {
  static constexpr char kName[] = "coco.Ceil";
};
struct Floor : internal::UnaryOp<Floor> {
  static constexpr char kName[] = "coco.Floor";
};
// Halves go to the even neighbour.
struct Round : internal::UnaryOp<Round> {
  static constexpr char kName[] = "coco.Round";
};
struct Reciprocal : internal::UnaryOp<Reciprocal> {
  static constexpr char kName[] = "coco.Reciprocal";
};

namespace internal {
using MathOps = OpList<Sqrt, Erf, Tanh, Exp, Log, Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh,
                       Asinh, Acosh, Atanh, Ceil, Floor, Round, Reciprocal>;
}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_MATH_H_
