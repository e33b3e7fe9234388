// Elementwise ops on the bits of integers.
#ifndef COCO_IR_OPS_BITWISE_H_
#define COCO_IR_OPS_BITWISE_H_

#include "coco/ir/ops/elementwise.h"

namespace coco {

struct BitwiseNot : internal::UnaryOp<BitwiseNot, kIntegerTypes> {
  static constexpr char kName[] = "coco.BitwiseNot";
};
struct BitwiseAnd : internal::BinaryOp<BitwiseAnd, kIntegerTypes> {
  static constexpr char kName[] = "coco.BitwiseAnd";
  static constexpr Traits kTraits = kPure | kElementwise | kCommutative;
};
struct BitwiseOr : internal::BinaryOp<BitwiseOr, kIntegerTypes> {
  static constexpr char kName[] = "coco.BitwiseOr";
  static constexpr Traits kTraits = kPure | kElementwise | kCommutative;
};
struct BitwiseXor : internal::BinaryOp<BitwiseXor, kIntegerTypes> {
  static constexpr char kName[] = "coco.BitwiseXor";
  static constexpr Traits kTraits = kPure | kElementwise | kCommutative;
};

enum class ShiftDirection : uint8_t { kLeft, kRight };
constexpr const char* enum_names(ShiftDirection /*unused*/) { return "left, right"; }

// Shifts a by b bits. A shift by the whole width or more gives 0.
struct BitShift : internal::BinaryOp<BitShift, kUnsignedTypes> {
  static constexpr char kName[] = "coco.BitShift";
  struct Attributes {
    ShiftDirection direction = ShiftDirection::kLeft;
    COCO_ATTRIBUTES(direction);
  };
};

namespace internal {
using BitwiseOps = OpList<BitwiseNot, BitwiseAnd, BitwiseOr, BitwiseXor, BitShift>;
}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_BITWISE_H_
