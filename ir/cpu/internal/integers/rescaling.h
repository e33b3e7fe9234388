// What the kernels of integer ops share, and those of ONNX's QLinear ops with them.
#ifndef COCO_IR_CPU_INTERNAL_INTEGERS_RESCALING_H_
#define COCO_IR_CPU_INTERNAL_INTEGERS_RESCALING_H_

#include <algorithm>
#include <cstdint>
#include <vector>

#include "coco/ir/cpu/internal/integers/fixed_point.h"
#include "coco/ir/exec/kernel.h"
#include "coco/ir/ops/integer.h"

namespace coco::internal {

inline bool is_fixed_point(IntegerRounding rounding) {
  return rounding == IntegerRounding::kTwice || rounding == IntegerRounding::kOnce;
}

// Halves go as `rounding` says, and a NaN gives 0.
int64_t round_float(float x, IntegerRounding rounding);

// x times the factor, for a rounding in fixed point.
inline int64_t rescale(int64_t x, const FixedPointMultiplier& factor, IntegerRounding rounding) {
  return rounding == IntegerRounding::kTwice ? factor.round_twice(x) : factor.round_once(x);
}

// The same in f32, for the other roundings.
inline int64_t rescale(int64_t x, double factor, IntegerRounding rounding) {
  const auto narrow = static_cast<float>(std::clamp(factor, -0x1p100, 0x1p100));
  return round_float(static_cast<float>(x) * narrow, rounding);
}

// Sets each element of the result to steps(index) plus the zero point, within the op's range.
absl::Status set_steps(KernelContext& context, const IntegerScaling& scaling,
                       absl::FunctionRef<int64_t(int64_t index)> steps);

// (x - zero_point) * scale, in f64. That holds every sum of products of integers exactly, so the
// kernels of float ops can do the work of those on integers.
absl::StatusOr<Tensor> less_zero_point(const KernelContext& context, const Tensor& x,
                                       int64_t zero_point, float scale = 1);

// Runs a float op that has a kernel or a ChannelsLast form of one, or is Linear. Its result has as
// many elements as that of `context`.
absl::StatusOr<Tensor> run_float_op(const KernelContext& context, const AnyAttributes& float_op,
                                    std::vector<Datum> inputs);

}  // namespace coco::internal

#endif  // COCO_IR_CPU_INTERNAL_INTEGERS_RESCALING_H_
