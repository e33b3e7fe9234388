#include "coco/ir/ops/pool.h"

#include <array>
#include <cmath>
#include <limits>

#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/cpu/internal/kernels/conversion.h"
#include "coco/ir/cpu/internal/loops/scalar_arithmetic.h"
#include "coco/ir/cpu/internal/loops/strides.h"
#include "coco/ir/cpu/internal/loops/widening.h"
#include "coco/ir/cpu/internal/loops/window_ranges.h"

namespace coco::internal {
namespace {

// The window at one position.
class Placement {
 public:
  Placement(const WindowAxes& axes, Sizes position) : axes_(axes), position_(position) {
    for (size_t i = 0; i < 3; ++i) taps_[i] = axes[i].taps_on_input(position[i]);
  }

  // Calls f(offset) for each tap that falls on one channel of the input.
  template <class F>
  void for_each_tap(F f) const {
    if (count(Divisor::kPaddingExcluded) == 0) return;
    for (int64_t z = taps_[0].begin; z < taps_[0].end; ++z) {
      for (int64_t y = taps_[1].begin; y < taps_[1].end; ++y) {
        const int64_t line = (at(0, z) * axes_[1].input + at(1, y)) * axes_[2].input;
        for (int64_t x = taps_[2].begin; x < taps_[2].end; ++x) f(line + at(2, x));
      }
    }
  }

  double count(Divisor divisor) const {
    double count = 1;
    for (size_t i = 0; i < 3; ++i) {
      const bool excluded = divisor == Divisor::kPaddingExcluded;
      count *= (excluded ? taps_[i] : axes_[i].taps_on_padded_input(position_[i])).size();
    }
    return count;
  }

 private:
  int64_t at(size_t axis, int64_t tap) const { return axes_[axis].at(position_[axis], tap); }

  const WindowAxes& axes_;
  Sizes position_;
  std::array<IndexRange, 3> taps_;
};

struct Pooling {
  template <class Attributes>
  explicit Pooling(const Attributes& attributes) : sliding(attributes), window(attributes.window) {}

  Sliding sliding;
  Sizes window;
};

// Sets each element of the result to reduce(placement, the channel's offset in the input).
template <class R, class Reduce>
void slide(const KernelContext& context, const Pooling& pooling, R* result, Reduce reduce) {
  const auto shape = context.result_shape();
  const WindowAxes axes(pooling.sliding, context.input(0).shape(), pooling.window, shape);
  const int64_t plane = axes.total(&WindowAxis::input);
  for_each_index({shape[0] * shape[1], axes[0].positions, axes[1].positions, axes[2].positions},
                 [&](Sizes index) {
                   *result++ = reduce(Placement(axes, index.subspan(1)), index[0] * plane);
                 });
}

// Sets each element of the result to reduce(placement, channel). A float holds any 8-bit integer.
template <class Reduce>
absl::Status pool(KernelContext& context, const Pooling& pooling, Reduce reduce) {
  const DType dtype = context.input(0).dtype() == DType::kF64 ? DType::kF64 : DType::kF32;
  return compute_widened<kFloatTypes>(context, dtype, [&](auto arrays) {
    slide(context, pooling, arrays.result, [&](const Placement& placement, int64_t channel) {
      return reduce(placement, arrays.input(0) + channel);
    });
  });
}

absl::Status average_pool(KernelContext& context, const Pooling& pooling, Divisor divisor) {
  return pool(context, pooling, [&](const Placement& placement, const auto* x) {
    double sum = 0;
    placement.for_each_tap([&](int64_t offset) { sum += x[offset]; });
    return sum / larger(placement.count(divisor), 1.0);
  });
}

template <class Attributes>
absl::Status average_pool(KernelContext& context, const Attributes& attributes) {
  return average_pool(context, Pooling(attributes), attributes.divisor);
}

absl::Status max_pool(KernelContext& context, const Pooling& pooling) {
  return pool(context, pooling, [](const Placement& placement, const auto* x) {
    double most = -std::numeric_limits<double>::infinity();
    placement.for_each_tap([&](int64_t offset) { most = larger<double>(most, x[offset]); });
    return most;
  });
}

absl::Status lp_pool(KernelContext& context, const Pooling& pooling, double p) {
  return pool(context, pooling, [=](const Placement& placement, const auto* x) {
    double sum = 0;
    placement.for_each_tap([&](int64_t offset) { sum += std::pow(std::abs(x[offset]), p); });
    return std::pow(sum, 1 / p);
  });
}

template <class Attributes>
absl::Status lp_pool(KernelContext& context, const Attributes& attributes) {
  return lp_pool(context, Pooling(attributes), attributes.p);
}

int64_t to_column_major(int64_t offset, Sizes shape) {
  int64_t result = 0;
  for (size_t axis = shape.size(); axis-- > 0; offset /= shape[axis]) {
    result = result * shape[axis] + offset % shape[axis];
  }
  return result;
}

// A window that sees only padding gives -1.
absl::Status max_pool_indices(KernelContext& context, const Pooling& pooling,
                              bool is_column_major) {
  COCO_ASSIGN_OR_RETURN(int64_t* result, context.allocate<int64_t>());
  if (num_elements(context.result_shape()) == 0) return absl::OkStatus();
  COCO_ASSIGN_OR_RETURN(const Tensor input, converted(context, context.input(0), DType::kF64));
  slide(context, pooling, result, [&](const Placement& placement, int64_t channel) {
    const double* x = input.values<double>().data() + channel;
    int64_t best = -1;
    placement.for_each_tap([&](int64_t offset) {
      if (best < 0 || ranks_above(x[offset], x[best])) best = offset;
    });
    if (best < 0) return best;
    return channel + (is_column_major ? to_column_major(best, input.shape().subspan(2)) : best);
  });
  return absl::OkStatus();
}

template <class Attributes>
absl::Status max_pool_indices(KernelContext& context, const Attributes& attributes) {
  return max_pool_indices(context, Pooling(attributes), attributes.storage_order == 1);
}

}  // namespace

template <>
absl::Status cpu_kernel<AvgPool1D>(KernelContext& context) {
  return average_pool(context, context.attributes<AvgPool1D>());
}
template <>
absl::Status cpu_kernel<AvgPool2D>(KernelContext& context) {
  return average_pool(context, context.attributes<AvgPool2D>());
}
template <>
absl::Status cpu_kernel<AvgPool3D>(KernelContext& context) {
  return average_pool(context, context.attributes<AvgPool3D>());
}

template <>
absl::Status cpu_kernel<MaxPool1D>(KernelContext& context) {
  return max_pool(context, Pooling(context.attributes<MaxPool1D>()));
}
template <>
absl::Status cpu_kernel<MaxPool2D>(KernelContext& context) {
  return max_pool(context, Pooling(context.attributes<MaxPool2D>()));
}
template <>
absl::Status cpu_kernel<MaxPool3D>(KernelContext& context) {
  return max_pool(context, Pooling(context.attributes<MaxPool3D>()));
}

template <>
absl::Status cpu_kernel<MaxPoolIndices1D>(KernelContext& context) {
  return max_pool_indices(context, context.attributes<MaxPoolIndices1D>());
}
template <>
absl::Status cpu_kernel<MaxPoolIndices2D>(KernelContext& context) {
  return max_pool_indices(context, context.attributes<MaxPoolIndices2D>());
}
template <>
absl::Status cpu_kernel<MaxPoolIndices3D>(KernelContext& context) {
  return max_pool_indices(context, context.attributes<MaxPoolIndices3D>());
}

template <>
absl::Status cpu_kernel<LpPool1D>(KernelContext& context) {
  return lp_pool(context, context.attributes<LpPool1D>());
}
template <>
absl::Status cpu_kernel<LpPool2D>(KernelContext& context) {
  return lp_pool(context, context.attributes<LpPool2D>());
}
template <>
absl::Status cpu_kernel<LpPool3D>(KernelContext& context) {
  return lp_pool(context, context.attributes<LpPool3D>());
}

}  // namespace coco::internal
