#include "coco/ir/ops/reduction.h"

#include <type_traits>

#include "coco/ir/cpu/conversion.h"
#include "coco/ir/cpu/groups.h"
#include "coco/ir/cpu/kernel.h"
#include "coco/ir/cpu/scalar.h"
#include "coco/ir/cpu/widening.h"
#include "coco/ir/ops/pool.h"

namespace coco::internal {
namespace {

// Sets each element of the result to f(its group).
template <const DTypeSet& Allowed, class F>
absl::Status reduce_over(KernelContext& context, AxisSet axes, F f) {
  return compute_widened<Allowed>(context, [&](auto arrays) {
    auto* result = arrays.result;
    Groups(context.input(0).shape(), axes).read(arrays.input(0), [&](auto group) {
      *result++ = convert_element<std::decay_t<decltype(*result)>>(f(group));
    });
  });
}

template <class Op, class F>
absl::Status reduce(KernelContext& context, F f) {
  const Sizes listed = context.has(1) ? context.input(1).values<int64_t>() : Sizes();
  const bool takes_all = listed.empty() && !context.attributes<Op>().noop_with_empty_axes;
  return reduce_over<Op::kElementTypes>(
      context, takes_all ? axes_from(0) : axis_set(listed, context.input(0).rank()), f);
}

// The sum of term(x).
template <class T, class F>
auto sum_of(absl::Span<const T> group, F term) {
  decltype(term(Accumulator<T>())) sum = 0;
  for (const Accumulator<T> x : group) sum = wrapping_add(sum, term(x));
  return sum;
}

constexpr auto kSum = [](auto group) { return sum_of(group, [](auto x) { return x; }); };

constexpr auto kMean = [](auto group) {
  using Sum = decltype(kSum(group));
  if (std::is_integral_v<Sum> && group.empty()) return Sum();
  return kSum(group) / static_cast<Sum>(group.size());
};

}  // namespace

template <>
absl::Status cpu_kernel<ReduceMean>(KernelContext& context) {
  return reduce<ReduceMean>(context, kMean);
}

template <>
absl::Status cpu_kernel<GlobalAvgPool>(KernelContext& context) {
  return reduce_over<kFloatTypes>(context, axes_from(2), kMean);
}

}  // namespace coco::internal
