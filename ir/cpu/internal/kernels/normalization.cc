#include "coco/ir/ops/normalization.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/cpu/internal/kernels/conversion.h"
#include "coco/ir/cpu/internal/loops/element_groups.h"
#include "coco/ir/cpu/internal/loops/scalar_arithmetic.h"
#include "coco/ir/cpu/internal/loops/widening.h"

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
absl::Status standardize(const Groups& groups, float epsilon, const Arrays<T>& arrays) {
  return groups.transform(arrays.input(0), arrays.result, [&](absl::Span<const T> group, T* y) {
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

// The kernel of an op for which f(elements, results) computes each group along `axes`.
template <class F>
absl::Status transform_groups(KernelContext& context, Sizes axes, F f) {
  const Tensor& x = context.input(0);
  const Groups groups(x.shape(), axes.empty() ? axes_from(0) : axis_set(axes, x.rank()));
  return compute_widened<kFloatTypes>(
      context, [&](auto arrays) { return groups.transform(arrays.input(0), arrays.result, f); });
}

template <class T>
T largest_of(absl::Span<const T> line) {
  return std::accumulate(line.begin(), line.end(), line[0], larger<T>);
}

template <class T>
double sum_of_squares(absl::Span<const T> group) {
  double sum = 0;
  for (const double x : group) sum += x * x;
  return sum;
}

absl::Status group_norm(KernelContext& context, int64_t groups, float epsilon) {
  const Tensor& input = context.input(0);
  return compute_widened<kFloatTypes>(context, [&](auto arrays) {
    const AroundAxis channels(input.shape(), 1);
    const int64_t count = channels.outer * groups;
    COCO_RETURN_IF_ERROR(
        standardize(Groups({count, input.num_elements() / count}, axes_from(1)), epsilon, arrays));
    scale_and_shift({channels.outer, channels.size, channels.inner}, {channels.size, 1},
                    {channels.size, 1}, arrays);
    return absl::OkStatus();
  });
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
    COCO_RETURN_IF_ERROR(
        standardize(trailing_groups(x, attributes.axis), attributes.epsilon, arrays));
    scale_and_shift(x.shape(), context.input(LayerNorm::kScale).shape(), bias, arrays);
    return absl::OkStatus();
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
  const auto measure = [&](absl::Span<const double> group) {
    const Moments moments = moments_of(group);
    *mean++ = moments.mean;
    *inverse_deviation++ = 1 / std::sqrt(moments.variance + attributes.epsilon);
  };
  COCO_RETURN_IF_ERROR(
      trailing_groups(x, attributes.axis).read(x.values<double>().data(), measure));
  COCO_RETURN_IF_ERROR(set_converted_result(context, 0, results[0]));
  return set_converted_result(context, 1, results[1]);
}

template <>
absl::Status cpu_kernel<RMSNorm>(KernelContext& context) {
  const auto& attributes = context.attributes<RMSNorm>();
  const Tensor& input = context.input(0);
  const DType dtype = context.input(1).dtype() == DType::kF64 ? DType::kF64 : input.dtype();
  const Groups groups = trailing_groups(input, attributes.axis);
  const auto normalize = [&](auto group, auto* y) {
    const double factor = 1 / std::sqrt(sum_of_squares(group) / group.size() + attributes.epsilon);
    for (const double x : group) *y++ = x * factor;
  };
  return compute_widened<kFloatTypes>(context, dtype, [&](auto arrays) {
    COCO_RETURN_IF_ERROR(groups.transform(arrays.input(0), arrays.result, normalize));
    scale_and_shift(input.shape(), context.input(1).shape(), {}, arrays);
    return absl::OkStatus();
  });
}

template <>
absl::Status cpu_kernel<InstanceNorm>(KernelContext& context) {
  return group_norm(context, context.input(0).shape()[1],
                    context.attributes<InstanceNorm>().epsilon);
}

template <>
absl::Status cpu_kernel<GroupNorm>(KernelContext& context) {
  const auto& attributes = context.attributes<GroupNorm>();
  return group_norm(context, attributes.num_groups, attributes.epsilon);
}

template <>
absl::Status cpu_kernel<MeanVarianceNorm>(KernelContext& context) {
  return transform_groups(context, context.attributes<MeanVarianceNorm>().axes,
                          [](auto group, auto* y) {
                            const Moments moments = moments_of(group);
                            const double deviation = std::sqrt(moments.variance) + 1e-9;
                            for (const double x : group) *y++ = (x - moments.mean) / deviation;
                          });
}

template <>
absl::Status cpu_kernel<LpNorm>(KernelContext& context) {
  const auto& attributes = context.attributes<LpNorm>();
  return transform_groups(context, {attributes.axis}, [&](auto line, auto* y) {
    double norm = 0;
    for (const double x : line) norm += attributes.p == 1 ? std::abs(x) : x * x;
    if (attributes.p == 2) norm = std::sqrt(norm);
    for (const double x : line) *y++ = norm == 0 ? 0 : x / norm;
  });
}

template <>
absl::Status cpu_kernel<LRN>(KernelContext& context) {
  const auto& a = context.attributes<LRN>();
  return transform_groups(context, {1}, [&](auto x, auto* y) {
    for (size_t i = 0; i < x.size(); ++i) {
      const size_t before = std::min<size_t>(i, (a.size - 1) / 2);
      const double sum = sum_of_squares(x.subspan(i - before, before + 1 + a.size / 2));
      y[i] = x[i] / std::pow(a.bias + a.alpha * sum / a.size, a.beta);
    }
  });
}

template <>
absl::Status cpu_kernel<Softmax>(KernelContext& context) {
  return transform_groups(context, {context.attributes<Softmax>().axis}, [](auto x, auto* y) {
    const auto largest = largest_of(x);
    double sum = 0;
    for (size_t i = 0; i < x.size(); ++i) sum += y[i] = std::exp(x[i] - largest);
    for (size_t i = 0; i < x.size(); ++i) y[i] /= sum;
  });
}

template <>
absl::Status cpu_kernel<LogSoftmax>(KernelContext& context) {
  return transform_groups(context, {context.attributes<LogSoftmax>().axis}, [](auto line, auto* y) {
    const double largest = largest_of(line);
    double sum = 0;
    for (const double x : line) sum += std::exp(x - largest);
    const double log_sum = std::log(sum);
    for (const double x : line) *y++ = x - largest - log_sum;
  });
}

template <>
absl::Status cpu_kernel<Hardmax>(KernelContext& context) {
  return transform_groups(context, {context.attributes<Hardmax>().axis}, [](auto x, auto* y) {
    const auto ranks_below = [](auto a, auto b) { return ranks_above(b, a); };
    std::fill_n(y, x.size(), 0);
    y[std::max_element(x.begin(), x.end(), ranks_below) - x.begin()] = 1;
  });
}

}  // namespace coco::internal
