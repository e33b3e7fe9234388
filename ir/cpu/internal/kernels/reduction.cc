#include "coco/ir/ops/reduction.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <type_traits>
#include <utility>

#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/cpu/internal/kernels/conversion.h"
#include "coco/ir/cpu/internal/loops/element_groups.h"
#include "coco/ir/cpu/internal/loops/scalar_arithmetic.h"
#include "coco/ir/cpu/internal/loops/widening.h"
#include "coco/ir/ops/pool.h"

namespace coco::internal {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Sets each element of the result to f(its group).
template <const DTypeSet& Allowed, class F>
absl::Status reduce_over(KernelContext& context, AxisSet axes, F f) {
  return compute_widened<Allowed>(context, [&](auto arrays) {
    auto* result = arrays.result;
    return Groups(context.input(0).shape(), axes).read(arrays.input(0), [&](auto group) {
      *result++ = convert_element<std::decay_t<decltype(*result)>>(f(group));
    });
  });
}

template <class Op>
AxisSet reduced_axes(const KernelContext& context) {
  const Sizes listed = context.has(1) ? context.input(1).values<int64_t>() : Sizes();
  const bool takes_all = listed.empty() && !context.attributes<Op>().noop_with_empty_axes;
  return takes_all ? axes_from(0) : axis_set(listed, context.input(0).rank());
}

template <class Op, class F>
absl::Status reduce(KernelContext& context, F f) {
  return reduce_over<kNumberTypes>(context, reduced_axes<Op>(context), f);
}

// Folds each group with `pick`. `none` is the result for no elements, before it saturates.
template <class Pick>
absl::Status reduce_to_extreme(KernelContext& context, AxisSet axes, double none, Pick pick) {
  if (context.input(0).num_elements() > 0) {
    return reduce_over<kComputableTypes>(context, axes, [&](auto group) {
      return std::accumulate(group.begin(), group.end(), group[0], pick);
    });
  }
  if (context.input(0).dtype() == DType::kBool) none = std::max(none, 0.0);
  return compute_widened<kFloatTypes>(context, DType::kF64, [&](auto arrays) {
    std::fill_n(arrays.result, num_elements(context.result_shape()), none);
  });
}

// The sum of term(x).
template <class T, class F>
auto sum_of(absl::Span<const T> group, F term) {
  decltype(term(Accumulator<T>())) sum = 0;
  for (const Accumulator<T> x : group) sum = wrapping_add(sum, term(x));
  return sum;
}

constexpr auto kLarger = [](auto a, auto b) { return larger(a, b); };
constexpr auto kSmaller = [](auto a, auto b) { return smaller(a, b); };

constexpr auto kSum = [](auto group) { return sum_of(group, [](auto x) { return x; }); };

constexpr auto kMean = [](auto group) {
  using Total = decltype(kSum(group));
  if (std::is_integral_v<Total> && group.empty()) return Total();
  return kSum(group) / static_cast<Total>(group.size());
};

// The kernel of an op whose running total starts at `identity`.
template <class Op, class Combine>
absl::Status accumulate_lines(KernelContext& context, int identity, Combine combine) {
  const auto& attributes = context.attributes<Op>();
  const Tensor& input = context.input(0);
  COCO_ASSIGN_OR_RETURN(const Tensor axis, converted(context, context.input(1), DType::kI64));
  const Groups lines(input.shape(), axis_set(axis.values<int64_t>(), input.rank()));
  return compute_widened<kNumberTypes>(context, [&](auto arrays) {
    return lines.transform(arrays.input(0), arrays.result, [&](auto x, auto* y) {
      using Total = Accumulator<std::decay_t<decltype(*y)>>;
      Total total = identity;
      for (size_t step = 0; step < x.size(); ++step) {
        const size_t i = attributes.reverse ? x.size() - 1 - step : step;
        const Total before = std::exchange(total, combine(total, Total{x[i]}));
        y[i] = attributes.exclusive ? before : total;
      }
    });
  });
}

}  // namespace

template <>
absl::Status cpu_kernel<ReduceSum>(KernelContext& context) {
  return reduce<ReduceSum>(context, kSum);
}

template <>
absl::Status cpu_kernel<ReduceProd>(KernelContext& context) {
  return reduce<ReduceProd>(context, [](auto group) {
    decltype(kSum(group)) total = 1;
    for (const decltype(total) x : group) total = wrapping_multiply(total, x);
    return total;
  });
}

template <>
absl::Status cpu_kernel<ReduceMean>(KernelContext& context) {
  return reduce<ReduceMean>(context, kMean);
}

template <>
absl::Status cpu_kernel<ReduceMin>(KernelContext& context) {
  return reduce_to_extreme(context, reduced_axes<ReduceMin>(context), kInfinity, kSmaller);
}

template <>
absl::Status cpu_kernel<ReduceMax>(KernelContext& context) {
  return reduce_to_extreme(context, reduced_axes<ReduceMax>(context), -kInfinity, kLarger);
}

template <>
absl::Status cpu_kernel<ReduceL1>(KernelContext& context) {
  return reduce<ReduceL1>(
      context, [](auto group) { return sum_of(group, [](auto x) { return wrapping_abs(x); }); });
}

template <>
absl::Status cpu_kernel<ReduceL2>(KernelContext& context) {
  return reduce<ReduceL2>(
      context, [](auto group) { return std::sqrt(sum_of(group, [](double x) { return x * x; })); });
}

template <>
absl::Status cpu_kernel<ReduceSumSquare>(KernelContext& context) {
  return reduce<ReduceSumSquare>(context, [](auto group) {
    return sum_of(group, [](auto x) { return wrapping_multiply(x, x); });
  });
}

template <>
absl::Status cpu_kernel<ReduceLogSum>(KernelContext& context) {
  return reduce<ReduceLogSum>(
      context, [](auto group) { return std::log(sum_of(group, [](double x) { return x; })); });
}

template <>
absl::Status cpu_kernel<ReduceLogSumExp>(KernelContext& context) {
  return reduce<ReduceLogSumExp>(context, [](auto group) {
    const double most = std::accumulate(group.begin(), group.end(), -kInfinity, larger<double>);
    if (!std::isfinite(most)) return most;
    return most + std::log(sum_of(group, [=](double x) { return std::exp(x - most); }));
  });
}

template <>
absl::Status cpu_kernel<CumSum>(KernelContext& context) {
  return accumulate_lines<CumSum>(context, 0, [](auto a, auto b) { return wrapping_add(a, b); });
}

template <>
absl::Status cpu_kernel<CumProd>(KernelContext& context) {
  return accumulate_lines<CumProd>(context, 1,
                                   [](auto a, auto b) { return wrapping_multiply(a, b); });
}

template <>
absl::Status cpu_kernel<GlobalAvgPool>(KernelContext& context) {
  return reduce_over<kFloatTypes>(context, axes_from(2), kMean);
}

template <>
absl::Status cpu_kernel<GlobalMaxPool>(KernelContext& context) {
  return reduce_to_extreme(context, axes_from(2), -kInfinity, kLarger);
}

template <>
absl::Status cpu_kernel<GlobalLpPool>(KernelContext& context) {
  const auto p = static_cast<double>(context.attributes<GlobalLpPool>().p);
  return reduce_over<kFloatTypes>(context, axes_from(2), [=](auto group) {
    return std::pow(sum_of(group, [=](double x) { return std::pow(std::abs(x), p); }), 1 / p);
  });
}

}  // namespace coco::internal
