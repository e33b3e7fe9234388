// Ops that leave the elements as they lie.
#ifndef COCO_IR_OPS_RESHAPE_H_
#define COCO_IR_OPS_RESHAPE_H_

#include <optional>
#include <vector>

#include "coco/ir/ops/internal/pure_op.h"

namespace coco {

// In `shape`, one -1 stands for whatever is left, and a 0 for the input's size on that axis.
struct Reshape : internal::PureOp<Reshape> {
  static constexpr char kName[] = "coco.Reshape";
  static constexpr char kOperands[] = "x, shape";
  static constexpr Traits kTraits = kPure | kView;
  enum Operand { kX, kShape };
  struct Attributes {
    bool allow_zero = false;  // A 0 means 0.
    COCO_ATTRIBUTES(allow_zero);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
  static std::optional<Shape> integers(const TypeContext& context);
};

// A matrix, whose rows are the axes before `axis`.
struct Flatten : internal::PureOp<Flatten> {
  static constexpr char kName[] = "coco.Flatten";
  static constexpr char kOperands[] = "x";
  static constexpr Traits kTraits = kPure | kView;
  struct Attributes {
    int64_t axis = 1;
    COCO_ATTRIBUTES(axis);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
};

// Removes `axes`, which have size 1, or else every axis of that size.
struct Squeeze : internal::PureOp<Squeeze> {
  static constexpr char kName[] = "coco.Squeeze";
  static constexpr char kOperands[] = "x, axes?";
  static constexpr Traits kTraits = kPure | kView;
  enum Operand { kX, kAxes };
  static absl::StatusOr<Type> infer(const TypeContext& context);
  static std::optional<Shape> integers(const TypeContext& context);

  using Interfaces = Implements<AxisMap>;
  std::optional<AxisMap> axis_map() const;
};

// Adds axes of size 1, which are `axes` of the result.
struct Unsqueeze : internal::PureOp<Unsqueeze> {
  static constexpr char kName[] = "coco.Unsqueeze";
  static constexpr char kOperands[] = "x, axes";
  static constexpr Traits kTraits = kPure | kView;
  enum Operand { kX, kAxes };
  static absl::StatusOr<Type> infer(const TypeContext& context);
  static std::optional<Shape> integers(const TypeContext& context);

  using Interfaces = Implements<AxisMap>;
  std::optional<AxisMap> axis_map() const;
};

struct Identity : internal::PureOp<Identity> {
  static constexpr char kName[] = "coco.Identity";
  static constexpr char kOperands[] = "x";
  static constexpr Traits kTraits = kPure | kAnyOperandType | kElementwise | kView;
  static absl::StatusOr<Type> infer(const TypeContext& context);
  static std::optional<Shape> integers(const TypeContext& context);
};

// Gives `x` and a mask that is all true. In training mode it is random, so it is impure, and the
// reference backend runs it only if `ratio`, by default 0.5, is 0.
struct Dropout : OpOf<Dropout> {
  static constexpr char kName[] = "coco.Dropout";
  static constexpr char kOperands[] = "x, ratio?, training_mode?";
  enum Operand { kX, kRatio, kTrainingMode };
  static constexpr int kResults = 2;
  struct Attributes {
    std::optional<int64_t> seed;
    COCO_ATTRIBUTES(seed);
  };
  static absl::StatusOr<std::vector<Type>> infer(const TypeContext& context);

  using Interfaces = Implements<AxisMap>;
  std::optional<AxisMap> axis_map() const;
};

namespace internal {
using ReshapeOps = OpList<Reshape, Flatten, Squeeze, Unsqueeze, Identity, Dropout>;
}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_RESHAPE_H_
