// Ops that copy elements to new places without computing on them.
#ifndef COCO_IR_OPS_MOVEMENT_H_
#define COCO_IR_OPS_MOVEMENT_H_

#include <optional>
#include <vector>

#include "coco/ir/ops/internal/pure_op.h"

namespace coco {

// Joins tensors that differ only along `axis`.
struct Concat : internal::PureOp<Concat> {
  static constexpr char kName[] = "coco.Concat";
  static constexpr char kOperands[] = "inputs...";
  static constexpr Traits kTraits = kPure | kKeepsValues;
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

  using Interfaces = Implements<AxisMap>;
  std::optional<AxisMap> axis_map() const;
};

class Permutation;  // In permutation.h.

// Axis i of the result is axis perm[i] of `x`. With no `perm`, it reverses them.
struct Transpose : internal::PureOp<Transpose> {
  static constexpr char kName[] = "coco.Transpose";
  static constexpr char kOperands[] = "x";
  static constexpr Traits kTraits = kPure | kKeepsValues;
  struct Attributes {
    std::vector<int64_t> perm;
    COCO_ATTRIBUTES(perm);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
  static std::optional<Shape> integers(const TypeContext& context, const Attributes& attributes);

  // `perm`, or its default spelled out. Nothing if that needs a rank that is not known.
  std::optional<Permutation> permutation() const;

  using Interfaces = Implements<AxisMap>;
  std::optional<AxisMap> axis_map() const;
};

// Broadcasts `x` with `shape`, so a 1 in either gives way to the other.
struct Expand : internal::PureOp<Expand> {
  static constexpr char kName[] = "coco.Expand";
  static constexpr char kOperands[] = "x, shape";
  static constexpr Traits kTraits = kPure | kKeepsValues;
  enum Operand { kX, kShape };
  static absl::StatusOr<Type> infer(const TypeContext& context);
  static std::optional<Shape> integers(const TypeContext& context);

  using Interfaces = Implements<AxisMap>;
  std::optional<AxisMap> axis_map() const;
};

// Repeats the whole of `x` along each axis.
struct Tile : internal::PureOp<Tile> {
  static constexpr char kName[] = "coco.Tile";
  static constexpr char kOperands[] = "x, repeats";
  static constexpr Traits kTraits = kPure | kKeepsValues;
  enum Operand { kX, kRepeats };
  static absl::StatusOr<Type> infer(const TypeContext& context);

  using Interfaces = Implements<AxisMap>;
  std::optional<AxisMap> axis_map() const;
};

// Whether the channels run over a block's positions and then the depth, or the other way round.
enum class DepthOrder : uint8_t { kDcr, kCrd };
constexpr const char* enum_names(DepthOrder /*unused*/) { return "dcr, crd"; }

// Spreads the channels of an NCHW image over square blocks.
struct DepthToSpace : internal::PureOp<DepthToSpace> {
  static constexpr char kName[] = "coco.DepthToSpace";
  static constexpr char kOperands[] = "x";
  static constexpr Traits kTraits = kPure | kKeepsValues;
  struct Attributes {
    int64_t blocksize = 0;
    DepthOrder mode = DepthOrder::kDcr;
    COCO_ATTRIBUTES(blocksize, mode);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);

  using Interfaces = Implements<AxisMap>;
  std::optional<AxisMap> axis_map() const;
};

// Undoes a DepthToSpace whose mode is dcr.
struct SpaceToDepth : internal::PureOp<SpaceToDepth> {
  static constexpr char kName[] = "coco.SpaceToDepth";
  static constexpr char kOperands[] = "x";
  static constexpr Traits kTraits = kPure | kKeepsValues;
  struct Attributes {
    int64_t blocksize = 0;
    COCO_ATTRIBUTES(blocksize);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);

  using Interfaces = Implements<AxisMap>;
  std::optional<AxisMap> axis_map() const;
};

// Keeps the upper or lower triangle of each matrix, from `k` diagonals above the main one, and
// zeroes the rest.
struct Trilu : internal::PureOp<Trilu> {
  static constexpr char kName[] = "coco.Trilu";
  static constexpr char kOperands[] = "x, k?";
  enum Operand { kX, kK };
  struct Attributes {
    bool upper = true;
    COCO_ATTRIBUTES(upper);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context);

  using Interfaces = Implements<AxisMap>;
  std::optional<AxisMap> axis_map() const;
};

namespace internal {
using MovementOps = OpList<Concat, Pad, Transpose, Expand, Tile, DepthToSpace, SpaceToDepth, Trilu>;
}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_MOVEMENT_H_
