#include "coco/ir/ops/selection.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/cpu/internal/kernels/conversion.h"
#include "coco/ir/cpu/internal/loops/rearrange.h"
#include "coco/ir/cpu/internal/loops/scalar_arithmetic.h"
#include "coco/ir/cpu/internal/loops/strided_copy.h"
#include "coco/ir/cpu/internal/loops/widening.h"

namespace coco::internal {
namespace {

AroundAxis slices_of(const Tensor& x, std::optional<int64_t> axis) {
  return axis ? AroundAxis(x.shape(), *axis) : AroundAxis({x.num_elements()}, 0);
}

// Makes the first result from those slices of the first input.
absl::Status set_result_picked(KernelContext& context, std::optional<int64_t> axis, Sizes picked) {
  const Tensor& x = context.input(0);
  const auto count = static_cast<int64_t>(picked.size());
  Integers shape = axis ? Integers(x.shape().begin(), x.shape().end()) : Integers(1);
  shape[from_front(axis.value_or(0), shape.size())] = count;
  COCO_ASSIGN_OR_RETURN(const int64_t size, element_size(x.dtype()));
  COCO_ASSIGN_OR_RETURN(void* result, context.allocate(0, x.dtype(), shape));
  const AroundAxis from = slices_of(x, axis);
  for (int64_t i = 0; i * from.inner < num_elements(shape); ++i) {
    x.bytes().copy(static_cast<char*>(result) + i * from.inner * size, from.inner * size,
                   from.offset(i / count, picked[i % count], 0) * size);
  }
  return absl::OkStatus();
}

// Which slice is the first that equals each one, and those first ones from the least up.
struct EqualSlices {
  Integers first_of;
  Integers firsts;
};

template <class T>
EqualSlices find_equal_slices(const T* x, const AroundAxis& slices) {
  const auto is_less = [&](int64_t a, int64_t b) {
    for (int64_t i = 0; i < slices.outer * slices.inner; ++i) {
      const T left = x[slices.offset(i / slices.inner, a, i % slices.inner)];
      const T right = x[slices.offset(i / slices.inner, b, i % slices.inner)];
      if (ranks_above(left, right) || ranks_above(right, left)) return ranks_above(right, left);
    }
    return false;
  };
  Integers order(slices.size);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](int64_t a, int64_t b) { return a < b ? !is_less(b, a) : is_less(a, b); });
  EqualSlices equal{Integers(slices.size), {}};
  for (const int64_t slice : order) {
    if (equal.firsts.empty() || is_less(equal.firsts.back(), slice)) equal.firsts.push_back(slice);
    equal.first_of[slice] = equal.firsts.back();
  }
  return equal;
}

}  // namespace

template <>
absl::Status cpu_kernel<Compress>(KernelContext& context) {
  const std::optional<int64_t> axis = context.attributes<Compress>().axis;
  const absl::Span<const bool> kept = context.input(Compress::kCondition)
                                          .values<bool>()
                                          .subspan(0, slices_of(context.input(0), axis).size);
  Integers picked;
  for (size_t i = 0; i < kept.size(); ++i) {
    if (kept[i]) picked.push_back(static_cast<int64_t>(i));
  }
  return set_result_picked(context, axis, picked);
}

template <>
absl::Status cpu_kernel<Unique>(KernelContext& context) {
  const auto& attributes = context.attributes<Unique>();
  const Tensor& input = context.input(0);
  COCO_ASSIGN_OR_RETURN(int64_t* const places, context.allocate<int64_t>(2));
  COCO_ASSIGN_OR_RETURN(const Tensor x, converted(context, input, widened(input.dtype())));
  EqualSlices equal;
  COCO_RETURN_IF_ERROR(dispatch_widened<kNumberTypes>(x.dtype(), [&](auto zero) {
    equal = find_equal_slices(x.values<decltype(zero)>().data(), slices_of(x, attributes.axis));
    return absl::OkStatus();
  }));
  if (!attributes.sorted) std::sort(equal.firsts.begin(), equal.firsts.end());
  const auto count = static_cast<int64_t>(equal.firsts.size());
  for (int64_t i = 0; i < count; ++i) places[equal.firsts[i]] = i;
  Integers counts(count);
  for (size_t i = 0; i < equal.first_of.size(); ++i)
    ++counts[places[i] = places[equal.first_of[i]]];
  context.set_result(1, Tensor::of<int64_t>({count}, equal.firsts));
  context.set_result(3, Tensor::of<int64_t>({count}, counts));
  return set_result_picked(context, attributes.axis, equal.firsts);
}

template <>
absl::Status cpu_kernel<ReverseSequence>(KernelContext& context) {
  const Tensor& x = context.input(ReverseSequence::kX);
  const auto lengths = context.input(ReverseSequence::kLengths).values<int64_t>();
  const int64_t time_axis = context.attributes<ReverseSequence>().time_axis;
  const int64_t steps = x.shape()[time_axis];
  for (const int64_t length : lengths) {
    if (length < 0 || length > steps)
      return error("a length is ", length, ", expected 0 to ", steps);
  }
  COCO_ASSIGN_OR_RETURN(const int64_t size, element_size(x.dtype()));
  COCO_ASSIGN_OR_RETURN(void* result, context.allocate());
  const int64_t run = num_elements(x.shape().subspan(2)) * size;
  for (int64_t i = 0; i * run < x.num_elements() * size; ++i) {
    int64_t at[] = {i / x.shape()[1], i % x.shape()[1]};
    const int64_t length = lengths[at[1 - time_axis]];
    if (at[time_axis] < length) at[time_axis] = length - 1 - at[time_axis];
    x.bytes().copy(static_cast<char*>(result) + i * run, run, (at[0] * x.shape()[1] + at[1]) * run);
  }
  return absl::OkStatus();
}

}  // namespace coco::internal
