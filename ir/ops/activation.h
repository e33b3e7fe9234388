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

// x < 0 ? alpha * x : x
struct LeakyReLU : internal::UnaryOp<LeakyReLU> {
  static constexpr char kName[] = "coco.LeakyReLU";
  struct Attributes {
    float alpha = 0.01F;
    COCO_ATTRIBUTES(alpha);
  };
};

// x < 0 ? slope * x : x, where slope broadcasts to x.
struct PReLU : internal::ElementwiseOp<PReLU, internal::kWideNumberTypes> {
  static constexpr char kName[] = "coco.PReLU";
  static constexpr char kOperands[] = "x, slope";
  static absl::StatusOr<Type> infer(const TypeContext& context);
};

// x > alpha ? x : 0
struct ThresholdedReLU : internal::UnaryOp<ThresholdedReLU> {
  static constexpr char kName[] = "coco.ThresholdedReLU";
  struct Attributes {
    float alpha = 1;
    COCO_ATTRIBUTES(alpha);
  };
};

// x < 0 ? alpha * (exp(x) - 1) : x
struct Elu : internal::UnaryOp<Elu> {
  static constexpr char kName[] = "coco.Elu";
  struct Attributes {
    float alpha = 1;
    COCO_ATTRIBUTES(alpha);
  };
};

// gamma * Elu(x)
struct Selu : internal::UnaryOp<Selu> {
  static constexpr char kName[] = "coco.Selu";
  struct Attributes {
    float alpha = 1.67326319F;
    float gamma = 1.05070102F;
    COCO_ATTRIBUTES(alpha, gamma);
  };
};

// x < 0 ? alpha * (exp(x / alpha) - 1) : x
struct Celu : internal::UnaryOp<Celu> {
  static constexpr char kName[] = "coco.Celu";
  struct Attributes {
    float alpha = 1;
    COCO_ATTRIBUTES(alpha);
  };
};

// x < -lambd ? x + bias : x > lambd ? x - bias : 0
struct Shrink : internal::UnaryOp<Shrink, kNumberTypes> {
  static constexpr char kName[] = "coco.Shrink";
  struct Attributes {
    float bias = 0;
    float lambd = 0.5F;
    COCO_ATTRIBUTES(bias, lambd);
  };
};

// 1 / (1 + exp(-x))
struct Sigmoid : internal::UnaryOp<Sigmoid> {
  static constexpr char kName[] = "coco.Sigmoid";
};

// log(1 + exp(x))
struct Softplus : internal::UnaryOp<Softplus> {
  static constexpr char kName[] = "coco.Softplus";
};

// x / (1 + |x|)
struct Softsign : internal::UnaryOp<Softsign> {
  static constexpr char kName[] = "coco.Softsign";
};

// x * Sigmoid(alpha * x)
struct Swish : internal::UnaryOp<Swish> {
  static constexpr char kName[] = "coco.Swish";
  struct Attributes {
    float alpha = 1;
    COCO_ATTRIBUTES(alpha);
  };
  static std::vector<Value*> expand(Builder& builder, Operands operands,
                                    const Attributes& attributes);
};

// x * Tanh(Softplus(x))
struct Mish : internal::UnaryOp<Mish> {
  static constexpr char kName[] = "coco.Mish";
  static std::vector<Value*> expand(Builder& builder, Operands operands);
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

namespace internal {
using ActivationOps =
    OpList<ReLU, LeakyReLU, PReLU, ThresholdedReLU, Elu, Selu, Celu, Shrink, Sigmoid, Softplus,
           Softsign, Swish, Mish, HardSigmoid, HardSwish, Gelu>;
}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_ACTIVATION_H_
