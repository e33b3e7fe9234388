// Ops that rescale their input and keep its shape.
#ifndef COCO_IR_OPS_NORMALIZATION_H_
#define COCO_IR_OPS_NORMALIZATION_H_

#include <vector>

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

namespace internal {
struct TrailingNormAttributes {
  int64_t axis = -1;  // The statistics are taken over this axis and all after it.
  float epsilon = 1e-5F;
  DType stash_type = DType::kF32;  // The statistics have at least this precision.
  COCO_ATTRIBUTES(axis, epsilon, stash_type);
};
}  // namespace internal

// (x - mean) / sqrt(variance + epsilon) * scale + bias, where scale and bias broadcast to x.
struct LayerNorm : internal::PureOp<LayerNorm> {
  static constexpr char kName[] = "coco.LayerNorm";
  static constexpr char kOperands[] = "x, scale, bias?";
  enum Operand { kX, kScale, kBias };
  using Attributes = internal::TrailingNormAttributes;
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
  static std::vector<Value*> expand(Builder& builder, Operands operands,
                                    const Attributes& attributes);
};

// The other results of ONNX's LayerNormalization: the mean and 1 / sqrt(variance + epsilon).
struct LayerNormStatistics : internal::PureOp<LayerNormStatistics> {
  static constexpr char kName[] = "coco.LayerNormStatistics";
  static constexpr char kOperands[] = "x";
  static constexpr int kResults = 2;
  using Attributes = internal::TrailingNormAttributes;
  static absl::StatusOr<std::vector<Type>> infer(const TypeContext& context,
                                                 const Attributes& attributes);
  static std::vector<Value*> expand(Builder& builder, Operands operands,
                                    const Attributes& attributes);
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
