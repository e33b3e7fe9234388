#include "coco/ir/cpu/internal/integers/rescaling.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "coco/ir/cpu/cpu.h"
#include "coco/ir/cpu/internal/loops/strides.h"
#include "coco/ir/graph/permutation.h"

namespace coco::internal {
namespace {

absl::StatusOr<Tensor> run_one(const AnyAttributes& attributes, absl::Span<const Datum> inputs) {
  static const Backend& backend = *new Backend(cpu::backend());
  COCO_ASSIGN_OR_RETURN(const std::vector<Datum> results,
                        run_kernel(*backend.find(attributes.kind()), attributes, inputs));
  return results[0].tensor();
}

absl::StatusOr<Tensor> permuted(const Tensor& x, const Permutation& order) {
  return run_one(AnyAttributes::of<Transpose>({order.to_vector()}), {x});
}

}  // namespace

int64_t round_float(float x, IntegerRounding rounding) {
  const float whole = rounding == IntegerRounding::kToEven ? std::nearbyint(x) : std::round(x);
  return std::isnan(x) ? 0 : static_cast<int64_t>(std::clamp(whole, -0x1p40F, 0x1p40F));
}

absl::Status set_steps(KernelContext& context, const IntegerScaling& scaling,
                       absl::FunctionRef<int64_t(int64_t index)> steps) {
  const DType dtype = context.result_type().dtype();
  const std::pair<int64_t, int64_t> range = scaling.range(dtype);
  const int64_t count = num_elements(context.result_shape());
  COCO_ASSIGN_OR_RETURN(void* data, context.allocate());
  dispatch<kQuantizedTypes>(dtype, [&](auto zero) {
    using T = decltype(zero);
    for (int64_t i = 0; i < count; ++i) {
      static_cast<T*>(data)[i] = static_cast<T>(
          std::clamp(steps(i) + scaling.output.zero_point, range.first, range.second));
    }
  });
  return absl::OkStatus();
}

absl::StatusOr<Tensor> less_zero_point(const KernelContext& context, const Tensor& x,
                                       int64_t zero_point, float scale) {
  void* data = nullptr;
  COCO_ASSIGN_OR_RETURN(Tensor wide, context.allocate_scratch(DType::kF64, x.shape(), &data));
  dispatch<kNumberTypes>(x.dtype(), [&](auto zero) {
    auto* y = static_cast<double*>(data);
    for (const auto element : x.values<decltype(zero)>())
      *y++ = (static_cast<double>(element) - static_cast<double>(zero_point)) * scale;
  });
  return wide;
}

absl::StatusOr<Tensor> run_float_op(const KernelContext& context, const AnyAttributes& float_op,
                                    std::vector<Datum> inputs) {
  // Untouched, this costs nothing, and holds the result to the run's limits.
  void* unused = nullptr;
  COCO_RETURN_IF_ERROR(
      context.allocate_scratch(DType::kF64, context.result_shape(), &unused).status());
  if (float_op.get<Linear>()) {
    const Sizes shape = inputs[0].tensor().shape();
    COCO_ASSIGN_OR_RETURN(
        inputs[0],
        inputs[0].tensor().reshape({num_elements(shape.first(shape.size() - 1)), shape.back()}));
    return run_one(AnyAttributes::of<Gemm>({1, 1, false, /*trans_b=*/true}), inputs);
  }
  const std::optional<AnyAttributes> plain = with_channels_first(float_op);
  if (!plain) return run_one(float_op, inputs);
  const Permutation to_last = Permutation::channels_last(inputs[0].tensor().rank());
  for (Datum& input : inputs) {
    if (!input || input.tensor().rank() != to_last.rank()) continue;
    COCO_ASSIGN_OR_RETURN(input, permuted(input.tensor(), to_last.inverse()));
  }
  COCO_ASSIGN_OR_RETURN(const Tensor result, run_one(*plain, inputs));
  return permuted(result, to_last);
}

}  // namespace coco::internal
