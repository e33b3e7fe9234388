#include "coco/ir/ops/ranking.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/cpu/internal/kernels/conversion.h"
#include "coco/ir/cpu/internal/loops/element_groups.h"
#include "coco/ir/cpu/internal/loops/scalar_arithmetic.h"
#include "coco/ir/cpu/internal/loops/strided_copy.h"
#include "coco/ir/cpu/internal/loops/widening.h"

namespace coco::internal {
namespace {

// Calls f(elements) for each line of the input along `axis`, unless the result is empty.
template <class F>
absl::Status read_lines(const KernelContext& context, int64_t axis, F f) {
  if (num_elements(context.result_shape()) == 0) return absl::OkStatus();
  const Tensor& input = context.input(0);
  COCO_ASSIGN_OR_RETURN(const Tensor x, converted(context, input, widened(input.dtype())));
  return dispatch_widened<kNumberTypes>(x.dtype(), [&](auto zero) {
    return Groups(x.shape(), axis_set({axis}, x.rank())).read(x.values<decltype(zero)>().data(), f);
  });
}

absl::Status arg_extreme(KernelContext& context, const ArgExtremeAttributes& attributes,
                         bool wants_largest) {
  COCO_ASSIGN_OR_RETURN(int64_t* result, context.allocate<int64_t>());
  const auto beats = [=](auto a, auto b) {
    return wants_largest || std::isnan(a) ? ranks_above(a, b) : a < b;
  };
  return read_lines(context, attributes.axis, [&](auto x) {
    size_t best = 0;
    for (size_t i = 1; i < x.size(); ++i) {
      if (attributes.select_last_index ? !beats(x[best], x[i]) : beats(x[i], x[best])) best = i;
    }
    *result++ = best;
  });
}

}  // namespace

template <>
absl::Status cpu_kernel<ArgMax>(KernelContext& context) {
  return arg_extreme(context, context.attributes<ArgMax>(), /*wants_largest=*/true);
}

template <>
absl::Status cpu_kernel<ArgMin>(KernelContext& context) {
  return arg_extreme(context, context.attributes<ArgMin>(), /*wants_largest=*/false);
}

template <>
absl::Status cpu_kernel<TopK>(KernelContext& context) {
  const auto& attributes = context.attributes<TopK>();
  const Tensor& input = context.input(0);
  COCO_ASSIGN_OR_RETURN(const int64_t size, element_size(input.dtype()));
  COCO_ASSIGN_OR_RETURN(void* values, context.allocate(0));
  COCO_ASSIGN_OR_RETURN(int64_t* indices, context.allocate<int64_t>(1));
  const AroundAxis from(input.shape(), attributes.axis);
  const AroundAxis to(context.result_shape(), attributes.axis);
  Tensor owner;
  COCO_ASSIGN_OR_RETURN(int64_t* const order,
                        scratch<int64_t>(std::min(from.size, input.num_elements()), owner));
  int64_t line = 0;
  return read_lines(context, attributes.axis, [&](auto x) {
    std::iota(order, order + x.size(), 0);
    std::partial_sort(order, order + to.size, order + x.size(), [&](int64_t a, int64_t b) {
      if (ranks_above(x[a], x[b])) return attributes.largest;
      return ranks_above(x[b], x[a]) ? !attributes.largest : a < b;
    });
    const int64_t outer = line / to.inner;
    const int64_t inner = line++ % to.inner;
    for (int64_t i = 0; i < to.size; ++i) {
      const int64_t offset = to.offset(outer, i, inner);
      indices[offset] = order[i];
      copy_run(size, 1, &input.bytes()[from.offset(outer, order[i], inner) * size], 1,
               static_cast<char*>(values) + offset * size);
    }
  });
}

}  // namespace coco::internal
