// Ops that draw random numbers. They are impure, so nothing folds, merges or removes them. What one
// draws follows from its `seed`, or else RunOptions::seed, and from how many have run before it.
#ifndef COCO_IR_OPS_RANDOM_H_
#define COCO_IR_OPS_RANDOM_H_

#include <optional>
#include <vector>

#include "coco/ir/ops/internal/pure_op.h"

namespace coco {
namespace internal {

absl::StatusOr<Type> infer_random(DType dtype, Sizes shape);
// The type of the first operand, with `dtype` if that is known.
absl::StatusOr<Type> infer_random_like(const TypeContext& context, DType dtype, DTypeSet allowed);

}  // namespace internal

// From `low` to `high`.
struct RandomUniform : OpOf<RandomUniform> {
  static constexpr char kName[] = "coco.RandomUniform";
  struct Attributes {
    std::vector<int64_t> shape;
    DType dtype = DType::kF32;
    float low = 0;
    float high = 1;
    std::optional<float> seed;
    COCO_ATTRIBUTES(shape, dtype, low, high, seed);
  };
  static absl::StatusOr<Type> infer(const TypeContext& /*context*/, const Attributes& attributes) {
    return internal::infer_random(attributes.dtype, attributes.shape);
  }
};

// `scale` is the standard deviation.
struct RandomNormal : OpOf<RandomNormal> {
  static constexpr char kName[] = "coco.RandomNormal";
  struct Attributes {
    std::vector<int64_t> shape;
    DType dtype = DType::kF32;
    float mean = 0;
    float scale = 1;
    std::optional<float> seed;
    COCO_ATTRIBUTES(shape, dtype, mean, scale, seed);
  };
  static absl::StatusOr<Type> infer(const TypeContext& /*context*/, const Attributes& attributes) {
    return internal::infer_random(attributes.dtype, attributes.shape);
  }
};

// The same two, with the shape and, by default, the element type of `like`.
struct RandomUniformLike : OpOf<RandomUniformLike> {
  static constexpr char kName[] = "coco.RandomUniformLike";
  static constexpr char kOperands[] = "like";
  struct Attributes {
    DType dtype = DType::kUnknown;
    float low = 0;
    float high = 1;
    std::optional<float> seed;
    COCO_ATTRIBUTES(dtype, low, high, seed);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes) {
    return internal::infer_random_like(context, attributes.dtype, kFloatTypes);
  }
};

struct RandomNormalLike : OpOf<RandomNormalLike> {
  static constexpr char kName[] = "coco.RandomNormalLike";
  static constexpr char kOperands[] = "like";
  struct Attributes {
    DType dtype = DType::kUnknown;
    float mean = 0;
    float scale = 1;
    std::optional<float> seed;
    COCO_ATTRIBUTES(dtype, mean, scale, seed);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes) {
    return internal::infer_random_like(context, attributes.dtype, kFloatTypes);
  }
};

// 1 with each probability, and otherwise 0.
struct Bernoulli : OpOf<Bernoulli> {
  static constexpr char kName[] = "coco.Bernoulli";
  static constexpr char kOperands[] = "probabilities";
  struct Attributes {
    DType dtype = DType::kUnknown;  // By default that of the probabilities.
    std::optional<float> seed;
    COCO_ATTRIBUTES(dtype, seed);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
};

// Classes, each as likely as the softmax of its logit. logits [N, classes] -> [N, sample_size]
struct Multinomial : OpOf<Multinomial> {
  static constexpr char kName[] = "coco.Multinomial";
  static constexpr char kOperands[] = "logits";
  struct Attributes {
    int64_t sample_size = 1;
    DType dtype = DType::kI32;
    std::optional<float> seed;
    COCO_ATTRIBUTES(sample_size, dtype, seed);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
};

namespace internal {
using RandomOps = OpList<RandomUniform, RandomNormal, RandomUniformLike, RandomNormalLike,
                         Bernoulli, Multinomial>;
}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_RANDOM_H_
