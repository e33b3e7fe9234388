#include "coco/ir/ops/signal.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/cpu/internal/loops/fourier.h"
#include "coco/ir/cpu/internal/loops/rearrange.h"
#include "coco/ir/cpu/internal/loops/strides.h"
#include "coco/ir/cpu/internal/loops/widening.h"
#include "coco/ir/cpu/internal/loops/workspace.h"

namespace coco::internal {
namespace {

Fourier::Complex complex_at(const double* numbers, int64_t parts) {
  return {numbers[0], parts == 2 ? numbers[1] : 0};
}

// a[0] - a[1] * cos(t) + a[2] * cos(2 * t), over one turn.
absl::Status cosine_window(KernelContext& context, const CosineWindowAttributes& attributes,
                           const std::array<double, 3>& a) {
  const int64_t size = context.result_shape()[0];
  const auto period = static_cast<double>(attributes.periodic ? size : size - 1);
  return compute_widened<kFloatTypes>(context, DType::kF64, [&](auto arrays) {
    for (int64_t i = 0; i < size; ++i) {
      const double angle = kFullTurn * static_cast<double>(i) / period;
      arrays.result[i] = a[0] - a[1] * std::cos(angle) + a[2] * std::cos(2 * angle);
    }
  });
}

template <class T>
absl::Status fill_mel_filters(Sizes shape, const Arrays<T>& arrays) {
  using Op = MelWeightMatrix;
  const auto number = [&](size_t index) -> double { return *arrays.input(index); };
  const auto row_of = [&](double hertz) {
    return std::floor((number(Op::kDftLength) + 1) * hertz / number(Op::kSampleRate));
  };
  const double lower = number(Op::kLowerHertz);
  const double upper = number(Op::kUpperHertz);
  if (!(lower >= 0 && lower <= upper && row_of(upper) < static_cast<double>(shape[0]))) {
    return error("the filters reach from ", lower, " to ", upper,
                 " Hz, expected a range within half of the sample rate");
  }
  const auto mel = [](double hertz) { return 2595 * std::log10(1 + hertz / 700); };
  const double step = (mel(upper) - mel(lower)) / static_cast<double>(shape[1] + 2);
  const auto corner = [&](int64_t index) {
    const double hertz =
        700 * (std::pow(10, (mel(lower) + step * static_cast<double>(index)) / 2595) - 1);
    return std::min(static_cast<int64_t>(row_of(hertz)), shape[0] - 1);
  };
  std::fill_n(arrays.result, num_elements(shape), 0);
  for (int64_t bin = 0; bin < shape[1]; ++bin) {
    const int64_t peak = corner(bin + 1);
    for (const int64_t foot : {corner(bin), corner(bin + 2)}) {
      for (int64_t row = std::min(foot, peak) + 1; row < std::max(foot, peak); ++row)
        arrays.result[row * shape[1] + bin] =
            static_cast<T>(row - foot) / static_cast<T>(peak - foot);
    }
    arrays.result[peak * shape[1] + bin] = 1;
  }
  return absl::OkStatus();
}

}  // namespace

template <>
absl::Status cpu_kernel<DFT>(KernelContext& context) {
  const auto& attributes = context.attributes<DFT>();
  const Sizes input = context.input(DFT::kX).shape();
  const auto shape = context.result_shape();
  COCO_ASSIGN_OR_RETURN(const Integers axes, integers_in(context, DFT::kAxis));
  COCO_ASSIGN_OR_RETURN(const Integers lengths, integers_in(context, DFT::kLength));
  const size_t axis = from_front(axes.empty() ? -2 : axes[0], input.size());
  const AroundAxis from(input.first(input.size() - 1), static_cast<int64_t>(axis));
  const AroundAxis to(Sizes(shape).first(input.size() - 1), static_cast<int64_t>(axis));
  const bool gives_reals = shape.back() == 1;
  const int64_t length = !lengths.empty() ? lengths[0] : gives_reals ? to.size : from.size;
  const int64_t given = std::min(from.size, gives_reals ? length / 2 + 1 : length);
  const double divisor = attributes.inverse ? static_cast<double>(length) : 1;

  Workspace arrays(context);
  COCO_ASSIGN_OR_RETURN(const double* x, arrays.input<double>(DFT::kX));
  COCO_ASSIGN_OR_RETURN(double* y, arrays.result<double>());
  if (num_elements(shape) == 0) return arrays.finish();
  COCO_ASSIGN_OR_RETURN(const Fourier fourier, Fourier::make(length, attributes.inverse, arrays));
  to.for_each_line([&](int64_t outer, int64_t inner) {
    for (int64_t i = 0; i < given; ++i) {
      fourier.input()[i] =
          complex_at(x + from.offset(outer, i, inner) * input.back(), input.back());
      if (gives_reals && i > 0) fourier.input()[length - i] = std::conj(fourier.input()[i]);
    }
    const Fourier::Complex* line = fourier.transform();
    for (int64_t i = 0; i < to.size; ++i) {
      double* parts = y + to.offset(outer, i, inner) * shape.back();
      parts[0] = line[i].real() / divisor;
      if (!gives_reals) parts[1] = line[i].imag() / divisor;
    }
  });
  return arrays.finish();
}

template <>
absl::Status cpu_kernel<STFT>(KernelContext& context) {
  const Sizes input = context.input(STFT::kSignal).shape();
  const auto shape = context.result_shape();
  COCO_ASSIGN_OR_RETURN(const Integers step, integers_in(context, STFT::kFrameStep));
  COCO_ASSIGN_OR_RETURN(const Integers lengths, integers_in(context, STFT::kFrameLength));
  const int64_t length = context.has(STFT::kWindow) ? context.input(STFT::kWindow).num_elements()
                         : lengths.empty()          ? input[1]
                                                    : lengths[0];
  Workspace arrays(context);
  COCO_ASSIGN_OR_RETURN(const double* signal, arrays.input<double>(STFT::kSignal));
  COCO_ASSIGN_OR_RETURN(const double* window, arrays.input<double>(STFT::kWindow));
  COCO_ASSIGN_OR_RETURN(double* y, arrays.result<double>());
  if (num_elements(shape) == 0) return arrays.finish();
  COCO_ASSIGN_OR_RETURN(const Fourier fourier, Fourier::make(length, /*is_inverse=*/false, arrays));
  for (int64_t frame = 0; frame < shape[0] * shape[1]; ++frame) {
    const double* x =
        signal + (frame / shape[1] * input[1] + frame % shape[1] * step[0]) * input[2];
    for (int64_t i = 0; i < length; ++i)
      fourier.input()[i] = complex_at(x + i * input[2], input[2]) * (window ? window[i] : 1);
    y = std::copy_n(reinterpret_cast<const double*>(fourier.transform()), 2 * shape[2], y);
  }
  return arrays.finish();
}

template <>
absl::Status cpu_kernel<HannWindow>(KernelContext& context) {
  return cosine_window(context, context.attributes<HannWindow>(), {0.5, 0.5, 0});
}

template <>
absl::Status cpu_kernel<HammingWindow>(KernelContext& context) {
  return cosine_window(context, context.attributes<HammingWindow>(), {25.0 / 46, 21.0 / 46, 0});
}

template <>
absl::Status cpu_kernel<BlackmanWindow>(KernelContext& context) {
  return cosine_window(context, context.attributes<BlackmanWindow>(), {0.42, 0.5, 0.08});
}

template <>
absl::Status cpu_kernel<MelWeightMatrix>(KernelContext& context) {
  return compute_widened<kFloatTypes>(context, DType::kF64, [&](auto arrays) {
    return fill_mel_filters(context.result_shape(), arrays);
  });
}

}  // namespace coco::internal
