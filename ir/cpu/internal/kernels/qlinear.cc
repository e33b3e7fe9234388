// ONNX's QLinear ops, on the arithmetic of the integer ops.
#include "coco/ir/ops/qlinear.h"

#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/cpu/internal/integers/rescaling.h"
#include "coco/ir/cpu/internal/loops/strides.h"
#include "coco/ir/ops/internal/operands/parameter_operands.h"

namespace coco::internal {
namespace {

// `weight_axes` and `result_axes` count the axes that follow the channels in each.
absl::Status qlinear(KernelContext& context, const AnyAttributes& float_op, size_t weight_axes,
                     size_t result_axes) {
  using Op = QLinearConv2D;  // All have their operands in its order.
  const auto number = [&](size_t index) { return numbers_in(context.input(index))[0]; };
  const auto broadcastable = [&](size_t index, size_t later_axes) {
    const Tensor& list = context.input(index);
    Strides shape(later_axes + 1, 1);
    shape[0] = list.num_elements();
    return list.num_elements() == 1 ? *list.reshape({})
           : later_axes == 0        ? list
                                    : *list.reshape(shape);
  };
  std::vector<Datum> inputs(3);
  COCO_ASSIGN_OR_RETURN(inputs[0],
                        less_zero_point(context, context.input(Op::kInput),
                                        static_cast<int64_t>(number(Op::kInputZeroPoint))));
  COCO_ASSIGN_OR_RETURN(const Tensor weight,
                        less_zero_point(context, context.input(Op::kWeight), 0));
  COCO_ASSIGN_OR_RETURN(
      const Tensor zero_points,
      less_zero_point(context, broadcastable(Op::kWeightZeroPoint, weight_axes), 0));
  COCO_ASSIGN_OR_RETURN(
      inputs[1], run_float_op(context, AnyAttributes(kind_of<Sub>()), {weight, zero_points}));
  if (context.has(Op::kBias)) {
    COCO_ASSIGN_OR_RETURN(inputs[2], less_zero_point(context, context.input(Op::kBias), 0));
  } else {
    inputs.pop_back();
  }
  COCO_ASSIGN_OR_RETURN(const Tensor sums, run_float_op(context, float_op, std::move(inputs)));

  const Tensor scales = broadcastable(Op::kWeightScale, result_axes);
  std::vector<double> factors = numbers_in(scales);
  for (double& factor : factors)
    factor = static_cast<float>(number(Op::kInputScale) * factor) / number(Op::kScale);
  std::vector<int64_t> steps(sums.num_elements());
  const double* sum = sums.values<double>().data();
  for_each_run(
      sums.shape(), {broadcast_strides(scales.shape(), sums.rank())}, [&](const StridedRun& run) {
        for (int64_t i = 0; i < run.length; ++i) {
          steps[run.position + i] =
              rescale(static_cast<int64_t>(sum[run.position + i]),
                      factors[run.offsets[0] + i * run.steps[0]], IntegerRounding::kToEven);
        }
      });
  IntegerScaling scaling;
  scaling.output.zero_point = static_cast<int64_t>(number(Op::kZeroPoint));
  return set_steps(context, scaling, [&](int64_t i) { return steps[i]; });
}

template <size_t Rank>
absl::Status qlinear_conv(KernelContext& context) {
  return qlinear(context, AnyAttributes::of<Conv<Rank>>(context.attributes<QLinearConv<Rank>>()),
                 Rank + 1, Rank);
}

}  // namespace

template <>
absl::Status cpu_kernel<QLinearConv1D>(KernelContext& context) {
  return qlinear_conv<1>(context);
}
template <>
absl::Status cpu_kernel<QLinearConv2D>(KernelContext& context) {
  return qlinear_conv<2>(context);
}
template <>
absl::Status cpu_kernel<QLinearConv3D>(KernelContext& context) {
  return qlinear_conv<3>(context);
}
template <>
absl::Status cpu_kernel<QLinearMatMul>(KernelContext& context) {
  return qlinear(context, AnyAttributes(kind_of<MatMul>()), 0, 0);
}

}  // namespace coco::internal
