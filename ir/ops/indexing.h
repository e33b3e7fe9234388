// Ops that read, write or find elements by index. A negative index counts from the end, and one
// out of range is an error.
#ifndef COCO_IR_OPS_INDEXING_H_
#define COCO_IR_OPS_INDEXING_H_

#include <optional>

#include "coco/ir/ops/internal/pure_op.h"

namespace coco {

// Takes whole slices: the axes of `indices` stand in the place of `axis`.
struct Gather : internal::PureOp<Gather> {
  static constexpr char kName[] = "coco.Gather";
  static constexpr char kOperands[] = "x, indices";
  static constexpr Traits kTraits = kPure | kKeepsValues;
  enum Operand { kX, kIndices };
  struct Attributes {
    int64_t axis = 0;
    COCO_ATTRIBUTES(axis);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
  static std::optional<Shape> integers(const TypeContext& context, const Attributes& attributes);
  // Of lists alone, for which the axis is no question.
  static std::optional<Shape> integers(const TypeContext& context) {
    return context.integers(0) ? integers(context, {}) : std::nullopt;
  }

  using Interfaces = Implements<AxisMap>;
  std::optional<AxisMap> axis_map() const;
};

// Takes one element for each index: with an `axis` of 0, result[i][j] is x[indices[i][j]][j].
struct GatherElements : internal::PureOp<GatherElements> {
  static constexpr char kName[] = "coco.GatherElements";
  static constexpr char kOperands[] = "x, indices";
  static constexpr Traits kTraits = kPure | kKeepsValues;
  enum Operand { kX, kIndices };
  struct Attributes {
    int64_t axis = 0;
    COCO_ATTRIBUTES(axis);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
};

// The last axis of `indices` holds coordinates into the axes of `x` that follow `batch_dims`.
struct GatherND : internal::PureOp<GatherND> {
  static constexpr char kName[] = "coco.GatherND";
  static constexpr char kOperands[] = "x, indices";
  static constexpr Traits kTraits = kPure | kKeepsValues;
  enum Operand { kX, kIndices };
  struct Attributes {
    int64_t batch_dims = 0;
    COCO_ATTRIBUTES(batch_dims);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
};

// How an update joins the element that is there. With none, the last update wins.
enum class ScatterReduction : uint8_t { kNone, kAdd, kMul, kMax, kMin };
constexpr const char* enum_names(ScatterReduction /*unused*/) { return "none, add, mul, max, min"; }

// `x`, with `updates` where GatherElements would read.
struct ScatterElements : internal::PureOp<ScatterElements> {
  static constexpr char kName[] = "coco.ScatterElements";
  static constexpr char kOperands[] = "x, indices, updates";
  enum Operand { kX, kIndices, kUpdates };
  struct Attributes {
    int64_t axis = 0;
    ScatterReduction reduction = ScatterReduction::kNone;
    COCO_ATTRIBUTES(axis, reduction);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
};

// `x`, with `updates` where GatherND would read.
struct ScatterND : internal::PureOp<ScatterND> {
  static constexpr char kName[] = "coco.ScatterND";
  static constexpr char kOperands[] = "x, indices, updates";
  enum Operand { kX, kIndices, kUpdates };
  struct Attributes {
    ScatterReduction reduction = ScatterReduction::kNone;
    COCO_ATTRIBUTES(reduction);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context);
};

// The coordinates of the elements that are not 0, a column for each, in row-major order.
struct NonZero : internal::PureOp<NonZero> {
  static constexpr char kName[] = "coco.NonZero";
  static constexpr char kOperands[] = "x";
  static absl::StatusOr<Type> infer(const TypeContext& context);
};

namespace internal {
using IndexingOps = OpList<Gather, GatherElements, GatherND, ScatterElements, ScatterND, NonZero>;
}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_INDEXING_H_
