// Ops that copy elements to new places without computing on them.
#ifndef COCO_IR_OPS_MOVEMENT_H_
#define COCO_IR_OPS_MOVEMENT_H_

#include "coco/ir/ops/pure_op.h"

namespace coco {

// Joins tensors that differ only along `axis`.
struct Concat : internal::PureOp<Concat> {
  static constexpr char kName[] = "coco.Concat";
  static constexpr char kOperands[] = "inputs...";
  struct Attributes {
    int64_t axis = 0;
    COCO_ATTRIBUTES(axis);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
};

enum class PadMode : uint8_t { kConstant, kReflect, kEdge, kWrap };
constexpr const char* enum_names(PadMode /*unused*/) { return "constant, reflect, edge, wrap"; }

// `pads` has the amounts before each of `axes` (by default all), and then those after. A negative
// amount crops. `value` is the constant, by default 0.
struct Pad : internal::PureOp<Pad> {
  static constexpr char kName[] = "coco.Pad";
  static constexpr char kOperands[] = "x, pads, value?, axes?";
  enum Operand { kX, kPads, kValue, kAxes };
  struct Attributes {
    PadMode mode = PadMode::kConstant;
    COCO_ATTRIBUTES(mode);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context);
};

}  // namespace coco

#endif  // COCO_IR_OPS_MOVEMENT_H_
