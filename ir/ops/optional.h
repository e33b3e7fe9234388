// Values that may be missing. A tensor or a sequence may stand for an optional that holds it.
#ifndef COCO_IR_OPS_OPTIONAL_H_
#define COCO_IR_OPS_OPTIONAL_H_

#include <optional>

#include "coco/ir/ops/internal/pure_op.h"

namespace coco {

// An optional that holds x or, without x, an empty one that could hold a `type`.
struct Optional : OpOf<Optional> {
  static constexpr char kName[] = "coco.Optional";
  static constexpr char kOperands[] = "x?";
  static constexpr Traits kTraits = kPure | kAnyOperandType;
  struct Attributes {
    std::optional<Type> type;
    COCO_ATTRIBUTES(type);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
};

struct OptionalHasElement : OpOf<OptionalHasElement> {
  static constexpr char kName[] = "coco.OptionalHasElement";
  static constexpr char kOperands[] = "optional?";
  static constexpr Traits kTraits = kPure | kAnyOperandType;
  static absl::StatusOr<Type> infer(const TypeContext& /*context*/) {
    return Type(DType::kBool, {});
  }
};

// Running it on an empty optional is an error.
struct OptionalGetElement : OpOf<OptionalGetElement> {
  static constexpr char kName[] = "coco.OptionalGetElement";
  static constexpr char kOperands[] = "optional";
  static constexpr Traits kTraits = kPure | kAnyOperandType;
  static absl::StatusOr<Type> infer(const TypeContext& context) {
    const Type& type = context.type(0);
    return type.kind() == Type::Kind::kOptional ? type.element() : type;
  }
};

namespace internal {
using OptionalOps = OpList<Optional, OptionalHasElement, OptionalGetElement>;
}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_OPTIONAL_H_
