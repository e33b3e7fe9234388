#include "coco/ir/cpu/internal/integers/integer_kernels.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "coco/ir/cpu/internal/integers/rescaling.h"
#include "coco/ir/cpu/internal/loops/strides.h"
#include "coco/ir/cpu/internal/loops/workspace.h"

namespace coco::internal {
namespace {

// The float op on the operands less their zero points, and times their scales if `is_real`.
absl::StatusOr<Tensor> run_centered(const KernelContext& context, const IntegerForm& form,
                                    bool is_real) {
  std::vector<Datum> inputs(context.num_inputs());
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!context.has(i)) continue;
    inputs[i] = context.input(i);
    if (!form.scales_operand(i)) continue;
    const QuantizationParams own = i == 0   ? form.scaling.input
                                   : i == 1 ? form.scaling.other
                                            : QuantizationParams();
    COCO_ASSIGN_OR_RETURN(inputs[i], less_zero_point(context, context.input(i), own.zero_point,
                                                     is_real ? own.scale : 1));
  }
  return run_float_op(context, form.float_op, std::move(inputs));
}

int64_t as_integer(double sum) { return static_cast<int64_t>(std::clamp(sum, -0x1p62, 0x1p62)); }

absl::Status quantize_floats(KernelContext& context, const IntegerScaling& scaling) {
  const float* x = context.input(0).values<float>().data();
  return set_steps(context, scaling, [&](int64_t i) {
    return round_float(x[i] / scaling.output.scale, scaling.rounding);
  });
}

// The function that TFLite fills a table with, if it has one. Its roundings decide near-ties.
std::function<float(float)> table_function(const AnyAttributes& op) {
  if (op.get<Sigmoid>()) return [](float x) { return 1 / (1 + std::exp(-x)); };
  if (op.get<Tanh>()) return [](float x) { return std::tanh(x); };
  if (op.get<Exp>()) return [](float x) { return std::exp(x); };
  if (const auto* elu = op.get<Elu>())
    return [alpha = elu->alpha](float x) { return x < 0 ? alpha * (std::exp(x) - 1) : x; };
  if (const auto* gelu = op.get<Gelu>(); gelu && gelu->approximate == Approximation::kNone)
    return [](float x) { return 0.5F * x * std::erfc(x * static_cast<float>(-M_SQRT1_2)); };
  return nullptr;
}

// Any op without weights, by way of real numbers.
absl::Status integer_by_floats(KernelContext& context, IntegerForm form) {
  const bool squares = form.float_op.get<SquaredDifference>() != nullptr;
  const bool inverts = form.float_op.get<Rsqrt>() != nullptr;
  if (squares || inverts) form.float_op = AnyAttributes(squares ? kind_of<Sub>() : kind_of<Sqrt>());
  const std::function<float(float)> function = table_function(form.float_op);
  if (function) form.float_op = AnyAttributes(kind_of<Identity>());
  COCO_ASSIGN_OR_RETURN(const Tensor real, run_centered(context, form, /*is_real=*/true));
  const double* y = real.values<double>().data();
  const float inverse_scale = 1 / form.scaling.output.scale;
  return set_steps(context, form.scaling, [&](int64_t i) {
    const double exact = squares ? y[i] * y[i] : inverts ? 1 / y[i] : y[i];
    const auto narrow = static_cast<float>(std::clamp(exact, -0x1p100, 0x1p100));
    return round_float((function ? function(narrow) : narrow) * inverse_scale,
                       form.scaling.rounding);
  });
}

// Sets each result to steps(a, b), for operands that have had their zero points taken off.
absl::Status map_pairs(KernelContext& context, const IntegerScaling& scaling,
                       absl::FunctionRef<int64_t(int64_t, int64_t)> steps) {
  const auto shape = context.result_shape();
  Workspace arrays(context);
  COCO_ASSIGN_OR_RETURN(const int64_t* a, arrays.input<int64_t>(0));
  COCO_ASSIGN_OR_RETURN(const int64_t* b, arrays.input<int64_t>(1));
  COCO_ASSIGN_OR_RETURN(int64_t* y, arrays.zeros<int64_t>(shape));
  for_each_run(shape,
               {broadcast_strides(context.input(0).shape(), shape.size()),
                broadcast_strides(context.input(1).shape(), shape.size())},
               [&](const StridedRun& run) {
                 for (int64_t i = 0; i < run.length; ++i) {
                   y[run.position + i] =
                       steps(a[run.offsets[0] + i * run.steps[0]] - scaling.input.zero_point,
                             b[run.offsets[1] + i * run.steps[1]] - scaling.other.zero_point);
                 }
               });
  return set_steps(context, scaling, [&](int64_t i) { return y[i]; });
}

absl::Status integer_sum(KernelContext& context, const IntegerForm& form) {
  const SumMultipliers by = SumMultipliers::of(form, context.input(0).dtype());
  const IntegerRounding rounding = form.scaling.rounding;
  const bool squares = form.float_op.get<SquaredDifference>() != nullptr;
  const int sign = form.float_op.get<Add>() ? 1 : -1;
  return map_pairs(context, form.scaling, [&](int64_t a, int64_t b) {
    const int64_t sum = rescale(a * by.headroom, by.first, rounding) +
                        sign * rescale(b * by.headroom, by.second, rounding);
    return rescale(squares ? sum * sum : sum, by.result, rounding);
  });
}

absl::Status integer_mul(KernelContext& context, const IntegerForm& form) {
  const IntegerScaling& scaling = form.scaling;
  const FixedPointMultiplier product = product_multipliers(scaling)[0];
  const FixedPointMultiplier alone = ratio_multiplier(scaling);
  const bool is_prelu = form.float_op.get<PReLU>() != nullptr;
  return map_pairs(context, scaling, [&](int64_t a, int64_t b) {
    return is_prelu && a >= 0 ? rescale(a, alone, scaling.rounding)
                              : rescale(a * b, product, scaling.rounding);
  });
}

absl::Status integer_reduction(KernelContext& context, IntegerForm form) {
  const IntegerScaling& scaling = form.scaling;
  const auto* mean = form.float_op.get<ReduceMean>();
  const int64_t count = mean ? context.input(0).num_elements() /
                                   std::max<int64_t>(num_elements(context.result_shape()), 1)
                             : 1;
  if (mean) form.float_op = AnyAttributes::of<ReduceSum>(*mean);
  COCO_ASSIGN_OR_RETURN(const Tensor sums, run_centered(context, form, /*is_real=*/false));
  const FixedPointMultiplier factor = ratio_multiplier(scaling, count);
  const double* sum = sums.values<double>().data();
  return set_steps(context, scaling, [&](int64_t i) {
    return rescale(as_integer(sum[i]), factor, scaling.rounding);
  });
}

// A pool, or a Resize. It keeps its scale, and rounds the stored integers, not the steps from the
// zero point.
absl::Status integer_blend(KernelContext& context, const IntegerForm& form) {
  constexpr double kBelowAnyFraction = 1e-9;  // A division's own error must not decide a tie.
  COCO_ASSIGN_OR_RETURN(const Tensor blended, run_centered(context, form, /*is_real=*/false));
  const double* y = blended.values<double>().data();
  const int64_t zero_point = form.scaling.output.zero_point;
  return set_steps(context, form.scaling, [&](int64_t i) -> int64_t {
    if (std::isnan(y[i])) return 0;
    if (form.scaling.rounding == IntegerRounding::kToEven) return as_integer(std::nearbyint(y[i]));
    const double stored = y[i] + static_cast<double>(zero_point);
    return as_integer(std::round(stored + std::copysign(kBelowAnyFraction, stored))) - zero_point;
  });
}

// Where a bilinear Resize reads along one axis, with positions in 10 fractional bits.
struct FixedPosition {
  static constexpr int64_t kOne = 1 << 10;

  FixedPosition(int64_t index, int64_t from, int64_t to, int64_t corner, bool is_centred) {
    const int64_t step = (kOne * (from - corner) + (to - corner) / 2) / (to - corner);
    const int64_t position = index * step + (is_centred ? step / 2 - kOne / 2 : 0);
    low = std::clamp<int64_t>(position / kOne, 0, from - 1);
    high = std::clamp<int64_t>((position + kOne - 1) / kOne, 0, from - 1);
    shares[1] = position - low * kOne;
    shares[0] = kOne - shares[1];
  }
  static int64_t round(int64_t sum) { return fixed::shift_rounding(sum, 20); }

  int64_t low;
  int64_t high;
  int64_t shares[2];  // Of those two.
};

// The same in f32.
struct FloatPosition {
  FloatPosition(int64_t index, int64_t from, int64_t to, int64_t corner, bool is_centred) {
    const float step = static_cast<float>(from - corner) / static_cast<float>(to - corner);
    const float half = is_centred ? 0.5F : 0;
    const float position = (static_cast<float>(index) + half) * step - half;
    low = std::clamp<int64_t>(static_cast<int64_t>(std::floor(position)), 0, from - 1);
    high = std::clamp<int64_t>(static_cast<int64_t>(std::ceil(position)), 0, from - 1);
    shares[1] = position - static_cast<float>(low);
    shares[0] = 1 - shares[1];
  }
  static int64_t round(float sum) { return static_cast<int64_t>(sum + std::copysign(0.5F, sum)); }

  int64_t low;
  int64_t high;
  float shares[2];
};

// Whether it is TFLite's: linear, to given sizes, over the middle axes of four.
bool is_bilinear(const KernelContext& context, const Resize::Attributes& attributes) {
  const CoordinateTransform transform = attributes.coordinate_transformation_mode;
  const Sizes from = context.input(0).shape();
  const auto to = context.result_shape();
  return attributes.mode == ResizeMode::kLinear && !attributes.antialias &&
         attributes.keep_aspect_ratio_policy == AspectRatioPolicy::kStretch &&
         (transform == CoordinateTransform::kHalfPixel ||
          transform == CoordinateTransform::kAsymmetric ||
          transform == CoordinateTransform::kAlignCorners) &&
         context.has(Resize::kSizes) && context.input(Resize::kSizes).num_elements() > 0 &&
         context.input(0).num_elements() > 0 && from.size() == 4 && from[0] == to[0] &&
         from[3] == to[3];
}

template <class Position, class Number>
absl::Status integer_bilinear(KernelContext& context, const IntegerForm& form) {
  const CoordinateTransform transform = form.float_op.get<Resize>()->coordinate_transformation_mode;
  const Sizes from = context.input(0).shape();
  const auto to = context.result_shape();
  Workspace arrays(context);
  COCO_ASSIGN_OR_RETURN(const Number* x, arrays.input<Number>(0));
  const auto position = [&](int64_t index, size_t axis) {
    const bool aligns = transform == CoordinateTransform::kAlignCorners && to[axis] > 1;
    return Position(index % to[axis], from[axis], to[axis], aligns ? 1 : 0,
                    transform == CoordinateTransform::kHalfPixel);
  };
  return set_steps(context, form.scaling, [&](int64_t i) {
    const int64_t pixel = i / to[3];
    const Position row = position(pixel / to[2], 1);
    const Position column = position(pixel, 2);
    const Number* image = x + pixel / to[2] / to[1] * from[1] * from[2] * from[3] + i % to[3];
    Number sum = 0;
    for (const int right : {0, 1}) {
      for (const int below : {0, 1}) {
        const int64_t place =
            (below ? row.high : row.low) * from[2] + (right ? column.high : column.low);
        sum += image[place * from[3]] * row.shares[below] * column.shares[right];
      }
    }
    return Position::round(sum) - form.scaling.output.zero_point;
  });
}

}  // namespace

absl::Status integer_product(KernelContext& context, const IntegerForm& form) {
  constexpr size_t kBias = 2;
  const IntegerScaling& scaling = form.scaling;
  const DType from = context.input(0).dtype();
  const bool is_wide =
      from == DType::kI16 && (!context.has(kBias) || context.input(kBias).dtype() == DType::kI64);
  COCO_ASSIGN_OR_RETURN(const Tensor sums, run_centered(context, form, /*is_real=*/false));
  const double* sum = sums.values<double>().data();
  if (is_fixed_point(scaling.rounding)) {
    const std::vector<FixedPointMultiplier> factors = product_multipliers(scaling);
    return set_steps(context, scaling, [&](int64_t i) {
      const FixedPointMultiplier& factor = factors[i % factors.size()];
      return is_wide ? fixed::round_wide(factor, as_integer(sum[i]))
                     : rescale(as_integer(sum[i]), factor, scaling.rounding);
    });
  }
  const Tensor weight_scales =
      scaling.channel_scales ? scaling.channel_scales : Tensor::scalar(scaling.other.scale);
  const absl::Span<const float> scales = weight_scales.values<float>();
  return set_steps(context, scaling, [&](int64_t i) {
    const float unit = scaling.input.scale * scales[i % scales.size()];
    return rescale(as_integer(sum[i]), double{unit} / scaling.output.scale, scaling.rounding);
  });
}

absl::Status integer_kernel(KernelContext& context, const IntegerForm& form) {
  const AnyAttributes& op = form.float_op;
  const bool is_fixed = is_fixed_point(form.scaling.rounding);
  if (Weights::is_declared_by(op.kind())) return integer_product(context, form);
  if (context.input(0).dtype() == DType::kF32) return quantize_floats(context, form.scaling);
  if (op.get<Resize>() && is_bilinear(context, *op.get<Resize>())) {
    if (is_fixed) return integer_bilinear<FixedPosition, int64_t>(context, form);
    if (form.scaling.rounding == IntegerRounding::kAwayFromZero)
      return integer_bilinear<FloatPosition, float>(context, form);
  }
  if (op.get<Resize>() || SlidingWindow::is_declared_by(op.kind()))
    return integer_blend(context, form);
  if (!is_fixed) return integer_by_floats(context, form);
  if (op.get<Softmax>()) return integer_softmax(context, form);
  if (op.get<ReduceMean>() || op.get<ReduceSum>()) return integer_reduction(context, form);
  if (op.get<Mul>() || op.get<PReLU>()) return integer_mul(context, form);
  return context.num_inputs() == 2 ? integer_sum(context, form) : integer_curve(context, form);
}

}  // namespace coco::internal
