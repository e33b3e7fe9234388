#include "coco/ir/ops/normalization.h"

#include <cmath>
#include <numeric>

#include "coco/ir/cpu/conversion.h"
#include "coco/ir/cpu/groups.h"
#include "coco/ir/cpu/kernel.h"
#include "coco/ir/cpu/scalar.h"
#include "coco/ir/cpu/widening.h"

namespace coco::internal {
namespace {

struct Moments {
  double mean;
  double variance;
};

// In two passes, since the mean of the squares less the square of the mean cancels badly.
template <class T>
Moments moments_of(absl::Span<const T> group) {
  const auto count = static_cast<double>(group.size());
  const double mean = std::accumulate(group.begin(), group.end(), 0.0) / count;
  double squares = 0;
  for (const T x : group) squares += (x - mean) * (x - mean);
  return {mean, squares / count};
}

template <class T>
void standardize(const Groups& groups, float epsilon, const Arrays<T>& arrays) {
  groups.transform(arrays.input(0), arrays.result, [&](absl::Span<const T> group, T* y) {
    const Moments moments = moments_of(group);
    const double factor = 1 / std::sqrt(moments.variance + epsilon);
    for (const T x : group) *y++ = (x - moments.mean) * factor;
  });
}

// result = result * input 1 + input 2, if there is one. Those have the given shapes, and broadcast.
template <class T>
void scale_and_shift(Sizes shape, Sizes scale_shape, Sizes bias_shape, const Arrays<T>& arrays) {
  const T* scale = arrays.input(1);
  const T* bias = arrays.input(2);
  const Strides strides[] = {broadcast_strides(scale_shape, shape.size()),
                             broadcast_strides(bias_shape, shape.size())};
  for_each_run(shape, strides, [&](const StridedRun& run) {
    T* y = arrays.result + run.position;
    for (int64_t i = 0; i < run.length; ++i) {
      y[i] *= scale[run.offsets[0] + i * run.steps[0]];
      if (bias) y[i] += bias[run.offsets[1] + i * run.steps[1]];
    }
  });
}

Groups trailing_groups(const Tensor& x, int64_t axis) {
  return Groups(x.shape(), axes_from(from_front(axis, x.rank())));
}

// The kernel of an op for which f(elements, results) computes each line along its `axis`.
template <class Op, class F>
absl::Status transform_lines(KernelContext& context, F f) {
  const Tensor& x = context.input(0);
  const Groups lines(x.shape(), axis_set({context.attributes<Op>().axis}, x.rank()));
  return compute_widened<kFloatTypes>(
      context, [&](auto arrays) { lines.transform(arrays.input(0), arrays.result, f); });
}

template <class T>
T largest_of(absl::Span<const T> line) {
  return std::accumulate(line.begin(), line.end(), line[0], larger<T>);
}

}  // namespace

template <>
absl::Status cpu_kernel<BatchNorm>(KernelContext& context) {
  const float epsilon = context.attributes<BatchNorm>().epsilon;
  const Tensor& input = context.input(BatchNorm::kInput);
  return compute_widened<kFloatTypes>(context, [&](auto arrays) {
    const int64_t channels = context.input(BatchNorm::kScale).num_elements();
    const int64_t planes = input.shape()[0] * channels;
    const int64_t size = input.num_elements() / planes;
    for (int64_t plane = 0; plane < planes; ++plane) {
      const auto of = [&](size_t operand) { return arrays.input(operand)[plane % channels]; };
      const auto factor = of(BatchNorm::kScale) / std::sqrt(of(BatchNorm::kVariance) + epsilon);
      const auto mean = of(BatchNorm::kMean);
      const auto bias = of(BatchNorm::kBias);
      const auto* x = arrays.input(BatchNorm::kInput) + plane * size;
      auto* y = arrays.result + plane * size;
      for (int64_t i = 0; i < size; ++i) y[i] = (x[i] - mean) * factor + bias;
    }
  });
}

template <>
absl::Status cpu_kernel<LayerNorm>(KernelContext& context) {
  const auto& attributes = context.attributes<LayerNorm>();
  const Tensor& x = context.input(LayerNorm::kX);
  const Sizes bias =
      context.has(LayerNorm::kBias) ? context.input(LayerNorm::kBias).shape() : Sizes();
  return compute_widened<kFloatTypes>(context, [&](auto arrays) {
    standardize(trailing_groups(x, attributes.axis), attributes.epsilon, arrays);
    scale_and_shift(x.shape(), context.input(LayerNorm::kScale).shape(), bias, arrays);
  });
}

template <>
absl::Status cpu_kernel<LayerNormStatistics>(KernelContext& context) {
  const auto& attributes = context.attributes<LayerNormStatistics>();
  COCO_ASSIGN_OR_RETURN(const Tensor x, converted(context, context.input(0), DType::kF64));
  Tensor results[2];
  COCO_ASSIGN_OR_RETURN(double* mean, scratch<double>(context, context.result_shape(), results[0]));
  COCO_ASSIGN_OR_RETURN(double* inverse_deviation,
                        scratch<double>(context, context.result_shape(), results[1]));
  trailing_groups(x, attributes.axis).read(x.values<double>().data(), [&](auto group) {
    const Moments moments = moments_of(group);
    *mean++ = moments.mean;
    *inverse_deviation++ = 1 / std::sqrt(moments.variance + attributes.epsilon);
  });
  COCO_RETURN_IF_ERROR(set_converted_result(context, 0, results[0]));
  return set_converted_result(context, 1, results[1]);
}

template <>
absl::Status cpu_kernel<Softmax>(KernelContext& context) {
  return transform_lines<Softmax>(context, [](auto x, auto* y) {
    const auto largest = largest_of(x);
    double sum = 0;
    for (size_t i = 0; i < x.size(); ++i) sum += y[i] = std::exp(x[i] - largest);
    for (size_t i = 0; i < x.size(); ++i) y[i] /= sum;
  });
}

}  // namespace coco::internal
