#include "coco/ir/passes/internal/rules/affine.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "coco/ir/graph/constant.h"
#include "coco/ir/ops/elementwise.h"
#include "coco/ir/ops/normalization.h"
#include "coco/ir/rewrite/numbers.h"

namespace coco::builtin {
namespace {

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
  if (!affine.scales()) return weight;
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

}  // namespace

bool Affine::shifts_by_at_most(double most) const {
  return std::equal(shift.begin(), shift.end(), scale.begin(),
                    [&](double t, double s) { return std::abs(t) <= most * std::abs(s); });
}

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

const Value* shifted(Rewriter& rewriter, const Value* bias, double factor, const Affine& affine,
                     DType dtype) {
  const auto size = static_cast<int64_t>(affine.scale.size());
  if (bias && bias->type().dtype() != dtype) return nullptr;
  auto numbers = bias ? along_axis(bias, 1, 2, size) : std::vector<double>(size, 0);
  if (!numbers) return nullptr;
  for (int64_t i = 0; i < size; ++i)
    (*numbers)[i] = affine.scale[i] * (*numbers)[i] + affine.shift[i] / factor;
  const Tensor tensor = from_doubles(dtype, {size}, *numbers);
  return tensor ? rewriter.constant(tensor) : nullptr;
}

const Value* scaled_weight(Rewriter& rewriter, const Value* weight, const Weights& layout,
                           const Affine& affine) {
  const Type& type = weight->type();
  if (!type.is_static() || type.num_elements() == 0) return nullptr;
  const absl::Span<const Dim> shape = type.shape();
  const int64_t group_channels = shape[layout.weight_axis].value();
  const int64_t run = product(shape.subspan(layout.weight_axis + 1)).value();
  const int64_t runs = type.num_elements().value() / run;
  if (Dim(group_channels) * layout.groups != static_cast<int64_t>(affine.scale.size()) ||
      runs % layout.groups != 0)
    return nullptr;
  return scaled(rewriter, weight, affine, run, [&](int64_t index) {
    return index / (runs / layout.groups) * group_channels + index % group_channels;
  });
}

}  // namespace coco::builtin
