// Ops that make a tensor from a shape or a few numbers.
#ifndef COCO_IR_OPS_CREATION_H_
#define COCO_IR_OPS_CREATION_H_

#include <optional>

#include "coco/ir/ops/internal/pure_op.h"

namespace coco {

// The sizes of the axes from `start` up to `end`, which are clamped. Its name in text is Shape.
struct ShapeOf : internal::PureOp<ShapeOf> {
  static constexpr char kName[] = "coco.Shape";
  static constexpr char kOperands[] = "x";
  struct Attributes {
    int64_t start = 0;
    std::optional<int64_t> end;
    COCO_ATTRIBUTES(start, end);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
  static std::optional<Shape> integers(const TypeContext& context, const Attributes& attributes);
};

// The number of elements.
struct Size : internal::PureOp<Size> {
  static constexpr char kName[] = "coco.Size";
  static constexpr char kOperands[] = "x";
  static absl::StatusOr<Type> infer(const TypeContext& context);
  static std::optional<Shape> integers(const TypeContext& context);
};

struct ConstantOfShape : internal::PureOp<ConstantOfShape> {
  static constexpr char kName[] = "coco.ConstantOfShape";
  static constexpr char kOperands[] = "shape";
  struct Attributes {
    Tensor value;  // One element. None stands for an f32 zero.
    COCO_ATTRIBUTES(value);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
  static std::optional<Shape> integers(const TypeContext& context, const Attributes& attributes);
};

// start, start + delta and so on, short of `limit`.
struct Range : internal::PureOp<Range> {
  static constexpr char kName[] = "coco.Range";
  static constexpr char kOperands[] = "start, limit, delta";
  enum Operand { kStart, kLimit, kDelta };
  static absl::StatusOr<Type> infer(const TypeContext& context);
  static std::optional<Shape> integers(const TypeContext& context);
};

// Adds an axis of size `depth`, which holds values[1] at the index and values[0] elsewhere. A
// negative index counts from the end, and one out of range marks nothing.
struct OneHot : internal::PureOp<OneHot> {
  static constexpr char kName[] = "coco.OneHot";
  static constexpr char kOperands[] = "indices, depth, values";
  enum Operand { kIndices, kDepth, kValues };
  struct Attributes {
    int64_t axis = -1;
    COCO_ATTRIBUTES(axis);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
};

// A matrix of the shape of `x`, with ones on the diagonal that is `k` above the main one.
struct EyeLike : internal::PureOp<EyeLike> {
  static constexpr char kName[] = "coco.EyeLike";
  static constexpr char kOperands[] = "x";
  struct Attributes {
    DType dtype = DType::kUnknown;  // By default, that of `x`.
    int64_t k = 0;
    COCO_ATTRIBUTES(dtype, k);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
};

namespace internal {
using CreationOps = OpList<ShapeOf, Size, ConstantOfShape, coco::Range, OneHot, EyeLike>;
}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_CREATION_H_
