// Ops that change the element type.
#ifndef COCO_IR_OPS_CONVERSION_H_
#define COCO_IR_OPS_CONVERSION_H_

#include <optional>

#include "coco/ir/ops/internal/pure_op.h"

namespace coco {

// How a value becomes an f8e8m0.
enum class RoundMode : uint8_t { kUp, kDown, kNearest };
constexpr const char* enum_names(RoundMode /*unused*/) { return "up, down, nearest"; }

// An integer that becomes a narrower one wraps around. A float that becomes an integer is rounded
// towards zero; out of range, which ONNX leaves open, it saturates, and a NaN gives 0.
struct Cast : internal::PureOp<Cast> {
  static constexpr char kName[] = "coco.Cast";
  static constexpr char kOperands[] = "x";
  static constexpr Traits kTraits = kPure | kElementwise;
  struct Attributes {
    DType to = DType::kUnknown;
    bool saturate = true;  // For the 8-bit floats only.
    RoundMode round_mode = RoundMode::kUp;
    COCO_ATTRIBUTES(to, saturate, round_mode);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
  static std::optional<Shape> integers(const TypeContext& context, const Attributes& attributes);
};

// Cast, to the element type of `like`.
struct CastLike : internal::PureOp<CastLike> {
  static constexpr char kName[] = "coco.CastLike";
  static constexpr char kOperands[] = "x, like";
  struct Attributes {
    bool saturate = true;
    RoundMode round_mode = RoundMode::kUp;
    COCO_ATTRIBUTES(saturate, round_mode);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context);
  static std::optional<Shape> integers(const TypeContext& context);

  using Interfaces = Implements<AxisMap>;
  std::optional<AxisMap> axis_map() const;
};

namespace internal {

// For the definitions of composite ops. Each adds no op that it does not need, and a CastLike,
// which ONNX lacks before opset 15, only where the element type of `like` is unknown.
Value* cast_to(Builder& builder, Value* x, DType dtype);
Value* cast_like(Builder& builder, Value* x, Value* like);
Value* scalar_like(Builder& builder, double value, Value* like);

using ConversionOps = OpList<Cast, CastLike>;

}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_CONVERSION_H_
