// The definitions of the composite normalisations.
#include <numeric>
#include <vector>

#include "coco/ir/graph/builder.h"
#include "coco/ir/ops/conversion.h"
#include "coco/ir/ops/elementwise.h"
#include "coco/ir/ops/math.h"
#include "coco/ir/ops/normalization.h"
#include "coco/ir/ops/reduction.h"

namespace coco {
namespace {

using internal::cast_like;
using internal::cast_to;
using internal::scalar_like;

// `axis` and every axis of x after it.
Value* trailing_axes(Builder& builder, Value* x, int64_t axis) {
  if (axis >= 0 && x->type().has_rank()) axis -= static_cast<int64_t>(x->type().rank());
  if (axis >= 0 || axis < -static_cast<int64_t>(kMaxRank)) {
    builder.fail(error("axis is ", axis, ", expected one from the end, since x has no rank"));
    axis = -1;
  }
  std::vector<int64_t> axes(-axis);
  std::iota(axes.begin(), axes.end(), axis);
  return builder.constant(Tensor::of<int64_t>({-axis}, axes));
}

// x in a type that is precise enough for its statistics.
Value* stashed(Builder& builder, Value* x, DType stash_type) {
  const bool needs_f64 = stash_type == DType::kF64 || x->type().dtype() == DType::kF64;
  return cast_to(builder, x, needs_f64 ? DType::kF64 : DType::kF32);
}

// sqrt(mean(x * x) + epsilon)
Value* root_mean_square(Builder& builder, Value* x, Value* axes, float epsilon) {
  Value* mean = builder.apply<ReduceMean>({builder.apply<Mul>({x, x}), axes});
  return builder.apply<Sqrt>({builder.apply<Add>({mean, scalar_like(builder, epsilon, x)})});
}

struct Statistics {
  Value* mean;
  Value* centered;
  Value* deviation;
};

Statistics statistics_of(Builder& builder, Value* x, const LayerNorm::Attributes& attributes) {
  Value* axes = trailing_axes(builder, x, attributes.axis);
  x = stashed(builder, x, attributes.stash_type);
  Value* mean = builder.apply<ReduceMean>({x, axes});
  Value* centered = builder.apply<Sub>({x, mean});
  return {mean, centered, root_mean_square(builder, centered, axes, attributes.epsilon)};
}

}  // namespace

std::vector<Value*> LayerNorm::expand(Builder& builder, Operands operands,
                                      const Attributes& attributes) {
  const Statistics statistics = statistics_of(builder, operands[kX], attributes);
  Value* y = builder.apply<Div>({statistics.centered, statistics.deviation});
  y = builder.apply<Mul>({cast_like(builder, y, operands[kX]), operands[kScale]});
  return {operands[kBias] ? builder.apply<Add>({y, operands[kBias]}) : y};
}

std::vector<Value*> LayerNormStatistics::expand(Builder& builder, Operands operands,
                                                const Attributes& attributes) {
  const Statistics statistics = statistics_of(builder, operands[0], attributes);
  Value* one = scalar_like(builder, 1, statistics.deviation);
  Value* inverse = builder.apply<Div>({one, statistics.deviation});
  return {cast_to(builder, statistics.mean, attributes.stash_type),
          cast_to(builder, inverse, attributes.stash_type)};
}

std::vector<Value*> RMSNorm::expand(Builder& builder, Operands operands,
                                    const Attributes& attributes) {
  Value* axes = trailing_axes(builder, operands[0], attributes.axis);
  Value* x = stashed(builder, operands[0], attributes.stash_type);
  Value* y = builder.apply<Div>({x, root_mean_square(builder, x, axes, attributes.epsilon)});
  return {builder.apply<Mul>({cast_like(builder, y, operands[1]), operands[1]})};
}

}  // namespace coco
