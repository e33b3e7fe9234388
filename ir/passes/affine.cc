// A scale and a shift for each channel, moved into the constants of the layer before it.
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>
#include <type_traits>

#include "coco/ir/graph/constant.h"
#include "coco/ir/ops/conv.h"
#include "coco/ir/ops/elementwise.h"
#include "coco/ir/ops/matmul.h"
#include "coco/ir/ops/normalization.h"
#include "coco/ir/passes/facts.h"
#include "coco/ir/passes/parts.h"
#include "coco/ir/rewrite/numbers.h"

namespace coco::internal {
namespace {

// In 16 bits, scaled weights would lose more than rounding.
constexpr DTypeSet kPreciseTypes = {DType::kF32, DType::kF64};

// scale * x + shift, with an entry for each index of one axis.
struct Affine {
  std::vector<double> scale;
  std::vector<double> shift;
};

// The constant's number for each of `size` indices of `axis`, if it varies along no other axis of a
// result of `rank`.
std::optional<std::vector<double>> along_axis(const Value* value, size_t axis, size_t rank,
                                              int64_t size) {
  const Tensor* tensor = constant_of(value);
  if (!tensor || tensor->rank() > rank) return std::nullopt;
  if (tensor->num_elements() == 1) return std::vector<double>(size, to_doubles(*tensor)[0]);
  const size_t missing = rank - tensor->rank();
  if (axis < missing || tensor->shape()[axis - missing] != size || tensor->num_elements() != size)
    return std::nullopt;
  return to_doubles(*tensor);
}

// What `op` does to its operand at `side`, along an axis of that operand.
std::optional<Affine> affine_of(const Op* op, size_t side, size_t axis) {
  // Bounds what a tiny model can make a scalar into.
  constexpr int64_t kMostChannels = 1 << 20;
  const Type& type = op->operand(side)->type();
  if (!kPreciseTypes.contains(type.dtype()) || !type.has_rank() || axis >= type.rank())
    return std::nullopt;
  const Dim& channels = type.shape()[axis];
  if (!channels.is_static() || channels.value() < 1 || channels.value() > kMostChannels)
    return std::nullopt;
  const int64_t size = channels.value();
  Affine affine{std::vector<double>(size, 1), std::vector<double>(size, 0)};

  if (const auto* norm = dyn_cast<BatchNorm>(op)) {
    const auto list = [&](size_t operand) { return along_axis(op->operand(operand), 0, 1, size); };
    const auto scale = list(BatchNorm::kScale);
    const auto bias = list(BatchNorm::kBias);
    const auto mean = list(BatchNorm::kMean);
    const auto variance = list(BatchNorm::kVariance);
    if (axis != 1 || !scale || !bias || !mean || !variance) return std::nullopt;
    for (int64_t i = 0; i < size; ++i) {
      affine.scale[i] = (*scale)[i] / std::sqrt((*variance)[i] + norm->attributes().epsilon);
      affine.shift[i] = (*bias)[i] - (*mean)[i] * affine.scale[i];
    }
    return affine;
  }
  const auto numbers = along_axis(op->operand(1 - side), axis, type.rank(), size);
  if (!numbers) return std::nullopt;
  for (int64_t i = 0; i < size; ++i) {
    const double number = (*numbers)[i];
    if (isa<Mul, Div>(op)) affine.scale[i] = isa<Mul>(op) ? number : 1 / number;
    if (isa<Add, Sub>(op)) affine.shift[i] = isa<Add>(op) ? number : -number;
  }
  return affine;
}

// Fills `to` with multiples of the elements at `from`, which may be misaligned, and returns whether
// all are finite. Fixed lanes let the compiler use vectors.
template <class T>
bool scale_run(const char* from, double scale, absl::Span<T> to) {
  constexpr size_t kLanes = 4;
  std::array<int, kLanes> faults{};
  const auto scale_lanes = [&](size_t at, auto count) {
    std::array<T, kLanes> values{};
    std::memcpy(values.data(), from + at * sizeof(T), count * sizeof(T));
    for (size_t lane = 0; lane < kLanes; ++lane) {
      values[lane] = static_cast<T>(values[lane] * scale);
      faults[lane] |= std::abs(values[lane]) <= std::numeric_limits<T>::max() ? 0 : 1;
    }
    std::memcpy(&to[at], values.data(), count * sizeof(T));
  };
  size_t at = 0;
  for (; at + kLanes <= to.size(); at += kLanes)
    scale_lanes(at, std::integral_constant<size_t, kLanes>());
  for (; at < to.size(); ++at) scale_lanes(at, std::integral_constant<size_t, 1>());
  return faults == std::array<int, kLanes>{};
}

// `weight` with each run of `run` elements scaled as the channel that `channel_of(run's index)`
// gives. Null if it needs scaling and is no constant, or a number would not be finite.
const Value* scaled(Rewriter& rewriter, const Value* weight, const Affine& affine, int64_t run,
                    absl::FunctionRef<int64_t(int64_t)> channel_of) {
  if (affine.scale == std::vector<double>(affine.scale.size(), 1)) return weight;
  const Tensor* tensor = rewriter.constant_of(weight);
  if (!tensor || tensor->num_elements() == 0) return nullptr;
  void* data = nullptr;
  const absl::StatusOr<Tensor> result = Tensor::allocate(tensor->dtype(), tensor->shape(), &data);
  if (!result.ok()) return nullptr;
  bool is_finite = true;
  const bool is_precise = dispatch<kPreciseTypes>(tensor->dtype(), [&](auto zero) {
    using T = decltype(zero);
    for (int64_t index = 0; index < tensor->num_elements() / run; ++index) {
      is_finite &= scale_run(tensor->bytes().data() + index * run * sizeof(T),
                             affine.scale[channel_of(index)],
                             absl::MakeSpan(static_cast<T*>(data) + index * run, run));
    }
  });
  return is_precise && is_finite ? rewriter.constant(*result) : nullptr;
}

// scale * factor * bias + shift, as a list. Null unless `bias` is absent or a constant along its
// last axis.
const Value* shifted(Rewriter& rewriter, const Value* bias, double factor, const Affine& affine,
                     DType dtype) {
  const auto size = static_cast<int64_t>(affine.scale.size());
  if (bias && bias->type().dtype() != dtype) return nullptr;
  auto numbers = bias ? along_axis(bias, 1, 2, size) : std::vector<double>(size, 0);
  if (!numbers) return nullptr;
  for (int64_t i = 0; i < size; ++i)
    (*numbers)[i] = affine.scale[i] * factor * (*numbers)[i] + affine.shift[i];
  const Tensor tensor = from_doubles(dtype, {size}, *numbers);
  return tensor ? rewriter.constant(tensor) : nullptr;
}

// Each of these layers has its input, its weight and its bias as its first three operands.
const Value* scaled_weight(Rewriter& rewriter, const Op* layer, const Affine& affine) {
  const Value* weight = layer->operand(1);
  const std::optional<Integers> shape =
      weight->type().is_static() ? as_numbers(weight->type().shape()) : std::nullopt;
  if (!shape || product(weight->type().shape()) == 0) return nullptr;
  const auto channels = static_cast<int64_t>(affine.scale.size());
  const int64_t elements = product(weight->type().shape()).value();

  if (isa<ConvTranspose1D, ConvTranspose2D, ConvTranspose3D>(layer)) {
    const int64_t group_outputs = (*shape)[1];
    const int64_t group_inputs = (*shape)[0] / (channels / group_outputs);
    return scaled(
        rewriter, weight, affine, elements / (*shape)[0] / group_outputs, [&](int64_t index) {
          return index / group_outputs / group_inputs * group_outputs + index % group_outputs;
        });
  }
  if (elements % channels != 0) return nullptr;
  const auto* gemm = dyn_cast<Gemm>(layer);
  const int64_t run = gemm && !gemm->attributes().trans_b ? 1 : elements / channels;
  return scaled(rewriter, weight, affine, run, [&](int64_t index) { return index % channels; });
}

bool fuse_into(const Op* layer, const Op* op, size_t side, Rewriter& rewriter) {
  size_t axis = 1;
  if (const auto* norm = dyn_cast<LayerNorm>(layer)) {
    const Type& type = layer->result()->type();
    const bool is_last =
        type.has_rank() &&
        resolve_axis(norm->attributes().axis, type.rank()).value_or(0) + 1 == type.rank();
    if (!is_last ||
        !same_shape(layer->operand(1)->type(), Type(type.dtype(), {type.shape().back()}))) {
      return rewriter.decline("the LayerNorm's scale is not a list along the last axis");
    }
    axis = type.rank() - 1;
  }
  const std::optional<Affine> affine = affine_of(op, side, axis);
  if (!affine) return rewriter.decline("it is not one constant for each channel of f32 or f64");

  const auto* gemm = dyn_cast<Gemm>(layer);
  std::vector<const Value*> operands(layer->operands().begin(), layer->operands().end());
  operands[2] = shifted(rewriter, operands[2], gemm ? gemm->attributes().beta : 1, *affine,
                        op->result()->type().dtype());
  operands[1] = operands[2] ? scaled_weight(rewriter, layer, *affine) : nullptr;
  if (!operands[1])
    return rewriter.decline("the weight or the bias is no constant, or would not be finite");
  return rewriter.replace_with(
      rewriter
          .create(gemm ? attributes_with(gemm, {{"beta", 1.0F}}) : layer->any_attributes(),
                  operands)
          ->result());
}

template <class... Layers>
bool fuse_affine(const Op* op, Rewriter& rewriter) {
  for (size_t side = 0; side < (isa<Add, Mul>(op) ? 2U : 1U); ++side) {
    const bool is_fused = rewriter.try_match([&] {
      const Op* layer = rewriter.any_producer<Layers...>(op->operand(side));
      return layer && fuse_into(layer, op, side, rewriter);
    });
    if (is_fused) return true;
  }
  return false;
}

template <class... Layers>
Rule affine_rule(const char* name) {
  return Rule::of_any<BatchNorm, Mul, Div, Add, Sub>(name, Contract::kRounding,
                                                     fuse_affine<Layers...>);
}

}  // namespace

std::vector<Rule> affine_rules() {
  return {
      affine_rule<Conv1D, Conv2D, Conv3D>("affine-into-conv"),
      affine_rule<ConvTranspose1D, ConvTranspose2D, ConvTranspose3D>("affine-into-conv-transpose"),
      affine_rule<Gemm>("affine-into-gemm"),
      affine_rule<BatchNorm, LayerNorm>("affine-into-norm"),
  };
}

}  // namespace coco::internal
