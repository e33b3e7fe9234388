// Ops that work on each element alone. Those with several operands broadcast as in NumPy.
#ifndef COCO_IR_OPS_ELEMENTWISE_H_
#define COCO_IR_OPS_ELEMENTWISE_H_

#include <optional>

#include "absl/functional/function_ref.h"
#include "coco/ir/ops/internal/pure_op.h"

namespace coco {
namespace internal {

// The operands' shared element type, and their shapes broadcast together.
absl::StatusOr<Type> infer_elementwise(const TypeContext& context, DTypeSet allowed);

// Fails if the operand is present and cannot broadcast to `shape` without changing that.
absl::Status check_stretches(const TypeContext& context, size_t index, absl::Span<const Dim> shape);

// The operands' shapes broadcast together, with elements of `dtype`.
absl::StatusOr<Type> broadcast_operands(const TypeContext& context, DType dtype);

// For an `integers` hook: f(an element of each operand), for each element of the result.
std::optional<Shape> map_integers(const TypeContext& context,
                                  absl::FunctionRef<Dim(absl::Span<const Dim>)> f);

template <class T, const DTypeSet& Allowed>
struct ElementwiseOp : PureOp<T> {
  static constexpr Traits kTraits = kPure | kElementwise;
  static constexpr const DTypeSet& kElementTypes = Allowed;
  static absl::StatusOr<Type> infer(const TypeContext& context) {
    return infer_elementwise(context, Allowed);
  }
};

template <class T, const DTypeSet& Allowed = kFloatTypes>
struct UnaryOp : ElementwiseOp<T, Allowed> {
  static constexpr char kOperands[] = "x";
};

template <class T, const DTypeSet& Allowed = kNumberTypes>
struct BinaryOp : ElementwiseOp<T, Allowed> {
  static constexpr char kOperands[] = "a, b";
};

template <class T, const DTypeSet& Allowed>
struct VariadicOp : ElementwiseOp<T, Allowed> {
  static constexpr char kOperands[] = "inputs...";

  using Interfaces = Implements<Work>;
  std::optional<Work> work() const;
};

inline constexpr DTypeSet kSignedNumberTypes = kFloatTypes | kSignedTypes;
inline constexpr DTypeSet kWideNumberTypes =
    kFloatTypes | DTypeSet{DType::kI32, DType::kI64, DType::kU32, DType::kU64};
inline constexpr DTypeSet kPowerTypes = kFloatTypes | DTypeSet{DType::kI32, DType::kI64};

}  // namespace internal

// Integers wrap around.
struct Add : internal::BinaryOp<Add> {
  static constexpr char kName[] = "coco.Add";
  static constexpr Traits kTraits = kPure | kElementwise | kCommutative;
  static std::optional<Shape> integers(const TypeContext& context);
};
struct Sub : internal::BinaryOp<Sub> {
  static constexpr char kName[] = "coco.Sub";
  static std::optional<Shape> integers(const TypeContext& context);
};
struct Mul : internal::BinaryOp<Mul> {
  static constexpr char kName[] = "coco.Mul";
  static constexpr Traits kTraits = kPure | kElementwise | kCommutative;
  static std::optional<Shape> integers(const TypeContext& context);
};
// Integers round towards zero.
struct Div : internal::BinaryOp<Div> {
  static constexpr char kName[] = "coco.Div";
  static std::optional<Shape> integers(const TypeContext& context);
};

// The remainder has the sign of b, or with `fmod`, which floats require, that of a.
struct Mod : internal::BinaryOp<Mod> {
  static constexpr char kName[] = "coco.Mod";
  struct Attributes {
    bool fmod = false;
    COCO_ATTRIBUTES(fmod);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
  static std::optional<Shape> integers(const TypeContext& context, const Attributes& attributes);
};
// The exponent b may have any number type. Integers round towards zero.
struct Pow : internal::BinaryOp<Pow, internal::kPowerTypes> {
  static constexpr char kName[] = "coco.Pow";
  static absl::StatusOr<Type> infer(const TypeContext& context);
};

struct Neg : internal::UnaryOp<Neg, internal::kSignedNumberTypes> {
  static constexpr char kName[] = "coco.Neg";
  static std::optional<Shape> integers(const TypeContext& context);
};
struct Abs : internal::UnaryOp<Abs, kNumberTypes> {
  static constexpr char kName[] = "coco.Abs";
};
struct Sign : internal::UnaryOp<Sign, kNumberTypes> {
  static constexpr char kName[] = "coco.Sign";
};

// A NaN wins either. They do not commute, since the order decides between 0.0 and -0.0.
struct Min : internal::VariadicOp<Min, kNumberTypes> {
  static constexpr char kName[] = "coco.Min";
  static constexpr Traits kTraits = kPure | kElementwise | kKeepsValues;
  static std::optional<Shape> integers(const TypeContext& context);
};
struct Max : internal::VariadicOp<Max, kNumberTypes> {
  static constexpr char kName[] = "coco.Max";
  static constexpr Traits kTraits = kPure | kElementwise | kKeepsValues;
  static std::optional<Shape> integers(const TypeContext& context);
};
struct Sum : internal::VariadicOp<Sum, kFloatTypes> {
  static constexpr char kName[] = "coco.Sum";
  static constexpr Traits kTraits = kPure | kElementwise | kCommutative;
};
struct Mean : internal::VariadicOp<Mean, kFloatTypes> {
  static constexpr char kName[] = "coco.Mean";
  static constexpr Traits kTraits = kPure | kElementwise | kCommutative;
};

// Min(Max(x, min), max), where each bound has one element.
struct Clip : internal::ElementwiseOp<Clip, kNumberTypes> {
  static constexpr char kName[] = "coco.Clip";
  static constexpr char kOperands[] = "x, min?, max?";
  enum Operand { kX, kMin, kMax };
  static absl::StatusOr<Type> infer(const TypeContext& context);
};

namespace internal {
using ElementwiseOps =
    OpList<Add, Sub, Mul, Div, Mod, Pow, Neg, Abs, Sign, Min, Max, Sum, Mean, Clip>;
}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_ELEMENTWISE_H_
