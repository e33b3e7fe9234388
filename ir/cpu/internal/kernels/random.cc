#include "coco/ir/ops/random.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/cpu/internal/loops/fourier.h"
#include "coco/ir/cpu/internal/loops/strides.h"
#include "coco/ir/cpu/internal/loops/workspace.h"

namespace coco::internal {
namespace {

// The standard's distributions differ from one library to the next, and its engines do not.
class Draws {
 public:
  Draws(KernelContext& context, std::optional<float> seed)
      : engine_(context.next_seed(seed ? std::optional<uint64_t>(bits_of(*seed)) : std::nullopt)) {}

  // From 0 to below 1.
  double uniform() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }
  // By Box and Muller.
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(kFullTurn * uniform());
  }

 private:
  std::mt19937_64 engine_;
};

absl::Status fill_with_draws(KernelContext& context, std::optional<float> seed,
                             absl::FunctionRef<double(Draws&)> draw) {
  Draws draws(context, seed);
  Workspace arrays(context);
  COCO_ASSIGN_OR_RETURN(double* result, arrays.result<double>());
  std::generate_n(result, num_elements(context.result_shape()), [&] { return draw(draws); });
  return arrays.finish();
}

template <class Attributes>
absl::Status random_uniform(KernelContext& context, const Attributes& range) {
  const double low = range.low;
  return fill_with_draws(context, range.seed,
                         [&](Draws& draws) { return low + (range.high - low) * draws.uniform(); });
}

template <class Attributes>
absl::Status random_normal(KernelContext& context, const Attributes& bell) {
  return fill_with_draws(context, bell.seed,
                         [&](Draws& draws) { return bell.mean + bell.scale * draws.normal(); });
}

}  // namespace

template <>
absl::Status cpu_kernel<RandomUniform>(KernelContext& context) {
  return random_uniform(context, context.attributes<RandomUniform>());
}

template <>
absl::Status cpu_kernel<RandomUniformLike>(KernelContext& context) {
  return random_uniform(context, context.attributes<RandomUniformLike>());
}

template <>
absl::Status cpu_kernel<RandomNormal>(KernelContext& context) {
  return random_normal(context, context.attributes<RandomNormal>());
}

template <>
absl::Status cpu_kernel<RandomNormalLike>(KernelContext& context) {
  return random_normal(context, context.attributes<RandomNormalLike>());
}

template <>
absl::Status cpu_kernel<Bernoulli>(KernelContext& context) {
  Workspace arrays(context);
  COCO_ASSIGN_OR_RETURN(const double* chance, arrays.input<double>(0));
  return fill_with_draws(context, context.attributes<Bernoulli>().seed,
                         [&](Draws& draws) { return draws.uniform() < *chance++ ? 1 : 0; });
}

template <>
absl::Status cpu_kernel<Multinomial>(KernelContext& context) {
  const auto& attributes = context.attributes<Multinomial>();
  const int64_t classes = context.input(0).shape()[1];
  Workspace arrays(context);
  COCO_ASSIGN_OR_RETURN(const double* logits, arrays.input<double>(0));
  COCO_ASSIGN_OR_RETURN(double* const totals, arrays.zeros<double>({classes}));
  int64_t drawn = 0;
  return fill_with_draws(context, attributes.seed, [&](Draws& draws) {
    if (drawn++ % attributes.sample_size == 0) {
      const double most = *std::max_element(logits, logits + classes);
      double sum = 0;
      for (int64_t i = 0; i < classes; ++i) totals[i] = sum += std::exp(*logits++ - most);
    }
    const double* last = totals + classes - 1;
    return static_cast<double>(
        std::upper_bound<const double*>(totals, last, *last * draws.uniform()) - totals);
  });
}

}  // namespace coco::internal
