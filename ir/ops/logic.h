// Elementwise ops that give or take bools.
#ifndef COCO_IR_OPS_LOGIC_H_
#define COCO_IR_OPS_LOGIC_H_

#include <optional>

#include "coco/ir/ops/elementwise.h"

namespace coco {
namespace internal {

inline constexpr DTypeSet kOnlyBool = {DType::kBool};
inline constexpr DTypeSet kEquatableTypes = kComputableTypes | DTypeSet{DType::kString};
inline constexpr DTypeSet kClassifiableTypes =
    kFloatTypes |
    DTypeSet{DType::kF8E4M3FN, DType::kF8E4M3FNUZ, DType::kF8E5M2, DType::kF8E5M2FNUZ};

// Its result has bools.
template <class T, const DTypeSet& Allowed = kNumberTypes>
struct PredicateOp : BinaryOp<T, Allowed> {
  static absl::StatusOr<Type> infer(const TypeContext& context) {
    COCO_RETURN_IF_ERROR(context.dtype(Allowed).status());
    return broadcast_operands(context, DType::kBool);
  }
};

}  // namespace internal

// Each is false if either side is a NaN.
struct Equal : internal::PredicateOp<Equal, internal::kEquatableTypes> {
  static constexpr char kName[] = "coco.Equal";
  static constexpr Traits kTraits = kPure | kElementwise | kCommutative;
  static std::optional<Shape> integers(const TypeContext& context);
};
struct Less : internal::PredicateOp<Less> {
  static constexpr char kName[] = "coco.Less";
  static std::optional<Shape> integers(const TypeContext& context);
};
struct LessOrEqual : internal::PredicateOp<LessOrEqual> {
  static constexpr char kName[] = "coco.LessOrEqual";
  static std::optional<Shape> integers(const TypeContext& context);
};
struct Greater : internal::PredicateOp<Greater> {
  static constexpr char kName[] = "coco.Greater";
  static std::optional<Shape> integers(const TypeContext& context);
};
struct GreaterOrEqual : internal::PredicateOp<GreaterOrEqual> {
  static constexpr char kName[] = "coco.GreaterOrEqual";
  static std::optional<Shape> integers(const TypeContext& context);
};

struct Not : internal::PredicateOp<Not, internal::kOnlyBool> {
  static constexpr char kName[] = "coco.Not";
  static constexpr char kOperands[] = "x";
  static std::optional<Shape> integers(const TypeContext& context);
};
struct And : internal::PredicateOp<And, internal::kOnlyBool> {
  static constexpr char kName[] = "coco.And";
  static constexpr Traits kTraits = kPure | kElementwise | kCommutative;
  static std::optional<Shape> integers(const TypeContext& context);
};
struct Or : internal::PredicateOp<Or, internal::kOnlyBool> {
  static constexpr char kName[] = "coco.Or";
  static constexpr Traits kTraits = kPure | kElementwise | kCommutative;
  static std::optional<Shape> integers(const TypeContext& context);
};
struct Xor : internal::PredicateOp<Xor, internal::kOnlyBool> {
  static constexpr char kName[] = "coco.Xor";
  static constexpr Traits kTraits = kPure | kElementwise | kCommutative;
  static std::optional<Shape> integers(const TypeContext& context);
};

struct IsNaN : internal::PredicateOp<IsNaN, internal::kClassifiableTypes> {
  static constexpr char kName[] = "coco.IsNaN";
  static constexpr char kOperands[] = "x";
};
struct IsInf : internal::PredicateOp<IsInf, internal::kClassifiableTypes> {
  static constexpr char kName[] = "coco.IsInf";
  static constexpr char kOperands[] = "x";
  struct Attributes {
    bool detect_negative = true;
    bool detect_positive = true;
    COCO_ATTRIBUTES(detect_negative, detect_positive);
  };
};

// condition ? x : y
struct Where : internal::PureOp<Where> {
  static constexpr char kName[] = "coco.Where";
  static constexpr char kOperands[] = "condition, x, y";
  static constexpr Traits kTraits = kPure | kElementwise;
  enum Operand { kCondition, kX, kY };
  static absl::StatusOr<Type> infer(const TypeContext& context);
  static std::optional<Shape> integers(const TypeContext& context);
};

namespace internal {
using LogicOps = OpList<Equal, Less, LessOrEqual, Greater, GreaterOrEqual, Not, And, Or, Xor, IsNaN,
                        IsInf, Where>;
}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_LOGIC_H_
