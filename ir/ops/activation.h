// Activation functions.
#ifndef COCO_IR_OPS_ACTIVATION_H_
#define COCO_IR_OPS_ACTIVATION_H_

#include <vector>

#include "coco/ir/ops/elementwise.h"

namespace coco {

// max(x, 0)
struct ReLU : internal::UnaryOp<ReLU, internal::kSignedNumberTypes> {
  static constexpr char kName[] = "coco.ReLU";
};

// alpha * x + beta, clamped to [0, 1].
struct HardSigmoid : internal::UnaryOp<HardSigmoid> {
  static constexpr char kName[] = "coco.HardSigmoid";
  struct Attributes {
    float alpha = 0.2F;
    float beta = 0.5F;
    COCO_ATTRIBUTES(alpha, beta);
  };
};

// x * HardSigmoid(x), with an alpha of kSlope.
struct HardSwish : internal::UnaryOp<HardSwish> {
  static constexpr char kName[] = "coco.HardSwish";
  static constexpr float kSlope = 1.0F / 6;
  static std::vector<Value*> expand(Builder& builder, Operands operands);
};

enum class Approximation : uint8_t { kNone, kTanh };
constexpr const char* enum_names(Approximation /*unused*/) { return "none, tanh"; }

// x / 2 * (1 + erf(x / sqrt(2))), where tanh(sqrt(2 / pi) * (x + 0.044715 * x^3)) may stand for
// erf.
struct Gelu : internal::UnaryOp<Gelu> {
  static constexpr char kName[] = "coco.Gelu";
  struct Attributes {
    Approximation approximate = Approximation::kNone;
    COCO_ATTRIBUTES(approximate);
  };
  static std::vector<Value*> expand(Builder& builder, Operands operands,
                                    const Attributes& attributes);
};

namespace internal {
inline constexpr double kSqrtOfHalf = 0.7071067811865476;
inline constexpr double kSqrtOfTwoOverPi = 0.7978845608028654;
inline constexpr double kGeluCubicFactor = 0.044715;
}  // namespace internal

}  // namespace coco

#endif  // COCO_IR_OPS_ACTIVATION_H_
