// Ops that rescale their input and keep its shape.
#ifndef COCO_IR_OPS_NORMALIZATION_H_
#define COCO_IR_OPS_NORMALIZATION_H_

#include "coco/ir/ops/pure_op.h"

namespace coco {

// (input - mean) / sqrt(variance + epsilon) * scale + bias, for each channel of [N, C, ...], with
// the given statistics, as in inference.
struct BatchNorm : internal::PureOp<BatchNorm> {
  static constexpr char kName[] = "coco.BatchNorm";
  static constexpr char kOperands[] = "input, scale, bias, mean, variance";
  enum Operand { kInput, kScale, kBias, kMean, kVariance };
  struct Attributes {
    float epsilon = 1e-5F;
    float momentum = 0.9F;  // Carried for training. It does not change the result.
    COCO_ATTRIBUTES(epsilon, momentum);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context);
};

// exp(x) / sum(exp(x)), along one axis.
struct Softmax : internal::PureOp<Softmax> {
  static constexpr char kName[] = "coco.Softmax";
  static constexpr char kOperands[] = "x";
  struct Attributes {
    int64_t axis = -1;
    COCO_ATTRIBUTES(axis);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
};

}  // namespace coco

#endif  // COCO_IR_OPS_NORMALIZATION_H_
