// Ops that rescale their input and keep its shape.
#ifndef COCO_IR_OPS_NORMALIZATION_H_
#define COCO_IR_OPS_NORMALIZATION_H_

#include <vector>

#include "coco/ir/ops/internal/pure_op.h"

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

  using Interfaces = Implements<AxisMap, Weights>;
  std::optional<AxisMap> axis_map() const;
  std::optional<Weights> weights() const;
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

  using Interfaces = Implements<AxisMap, Weights>;
  std::optional<AxisMap> axis_map() const;
  std::optional<Weights> weights() const;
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

  using Interfaces = Implements<AxisMap>;
  std::optional<AxisMap> axis_map() const;
};

// x / sqrt(mean(x * x) + epsilon) * scale, in the element type of scale, which broadcasts to x.
struct RMSNorm : internal::PureOp<RMSNorm> {
  static constexpr char kName[] = "coco.RMSNorm";
  static constexpr char kOperands[] = "x, scale";
  using Attributes = internal::TrailingNormAttributes;
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
  static std::vector<Value*> expand(Builder& builder, Operands operands,
                                    const Attributes& attributes);

  using Interfaces = Implements<AxisMap, Weights>;
  std::optional<AxisMap> axis_map() const;
  std::optional<Weights> weights() const;
};

// As BatchNorm, with the statistics of each channel of each sample.
struct InstanceNorm : internal::PureOp<InstanceNorm> {
  static constexpr char kName[] = "coco.InstanceNorm";
  static constexpr char kOperands[] = "input, scale, bias";
  struct Attributes {
    float epsilon = 1e-5F;
    COCO_ATTRIBUTES(epsilon);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context);

  using Interfaces = Implements<AxisMap, Weights>;
  std::optional<AxisMap> axis_map() const;
  std::optional<Weights> weights() const;
};

// As InstanceNorm, with the statistics of each group of neighbouring channels.
struct GroupNorm : internal::PureOp<GroupNorm> {
  static constexpr char kName[] = "coco.GroupNorm";
  static constexpr char kOperands[] = "input, scale, bias";
  struct Attributes {
    int64_t num_groups = 1;
    float epsilon = 1e-5F;
    DType stash_type = DType::kF32;
    COCO_ATTRIBUTES(num_groups, epsilon, stash_type);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);

  using Interfaces = Implements<AxisMap, Weights>;
  std::optional<AxisMap> axis_map() const;
  std::optional<Weights> weights() const;
};

// (x - mean) / (sqrt(variance) + 1e-9), over `axes`, or over all if there are none.
struct MeanVarianceNorm : internal::PureOp<MeanVarianceNorm> {
  static constexpr char kName[] = "coco.MeanVarianceNorm";
  static constexpr char kOperands[] = "x";
  struct Attributes {
    std::vector<int64_t> axes = {0, 2, 3};
    COCO_ATTRIBUTES(axes);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);

  using Interfaces = Implements<AxisMap>;
  std::optional<AxisMap> axis_map() const;
};

// x divided by its norm along one axis, or 0 where that is 0.
struct LpNorm : internal::PureOp<LpNorm> {
  static constexpr char kName[] = "coco.LpNorm";
  static constexpr char kOperands[] = "x";
  struct Attributes {
    int64_t axis = -1;
    int64_t p = 2;  // 1 or 2.
    COCO_ATTRIBUTES(axis, p);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);

  using Interfaces = Implements<AxisMap>;
  std::optional<AxisMap> axis_map() const;
};

// x / (bias + alpha / size * sum(x * x))^beta, where the sum is over `size` neighbouring channels.
struct LRN : internal::PureOp<LRN> {
  static constexpr char kName[] = "coco.LRN";
  static constexpr char kOperands[] = "x";
  struct Attributes {
    int64_t size = 1;
    float alpha = 1e-4F;
    float beta = 0.75F;
    float bias = 1;
    COCO_ATTRIBUTES(size, alpha, beta, bias);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);

  using Interfaces = Implements<AxisMap, Work>;
  std::optional<AxisMap> axis_map() const;
  std::optional<Work> work() const;
};

namespace internal {

struct AxisAttribute {
  int64_t axis = -1;
  COCO_ATTRIBUTES(axis);
};

// The type of the only operand, which has floats and these axes.
absl::StatusOr<Type> infer_along(const TypeContext& context, Sizes axes);

template <class T>
struct AlongAxisOp : PureOp<T> {
  static constexpr char kOperands[] = "x";
  using Attributes = AxisAttribute;
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes) {
    return infer_along(context, {attributes.axis});
  }

  using Interfaces = Implements<AxisMap>;
  std::optional<AxisMap> axis_map() const;
};

}  // namespace internal

// exp(x) / sum(exp(x)), along one axis.
struct Softmax : internal::AlongAxisOp<Softmax> {
  static constexpr char kName[] = "coco.Softmax";
};
struct LogSoftmax : internal::AlongAxisOp<LogSoftmax> {
  static constexpr char kName[] = "coco.LogSoftmax";
};
// 1 at the first maximum along the axis, and 0 elsewhere.
struct Hardmax : internal::AlongAxisOp<Hardmax> {
  static constexpr char kName[] = "coco.Hardmax";
};

namespace internal {
using NormalizationOps =
    OpList<BatchNorm, LayerNorm, LayerNormStatistics, RMSNorm, InstanceNorm, GroupNorm,
           MeanVarianceNorm, LpNorm, LRN, Softmax, LogSoftmax, Hardmax>;
}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_NORMALIZATION_H_
