#include "coco/ir/rewrite/internal/checking/samples.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <map>
#include <random>
#include <string>

#include "absl/base/casts.h"
#include "coco/ir/rewrite/numbers.h"

namespace coco::internal {
namespace {

// The standard fixes this generator's output, though not that of its distributions.
using SampleEngine = std::mt19937_64;

// From -1 to 1.
double unit_of(uint64_t draw) { return static_cast<double>(draw >> 11) * 0x1p-52 - 1; }

// `place` counts the elements of all rounds, so the points are taken in turn before they are mixed.
double sample_float(uint64_t draw, size_t place, const Sampling& sampling) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  constexpr double kExtremes[] = {
      std::numeric_limits<double>::quiet_NaN(), kInfinity, -kInfinity, -0.0, 1e30, -7e4, 1e-30};
  const double plain = 4 * unit_of(draw);
  switch (sampling.flavour) {
    case Flavour::kPlain:
      break;
    case Flavour::kAwkward:
      return draw % 8 == 0 ? 0.0 : draw % 8 == 1 ? -0.0 : plain - 3.5;
    case Flavour::kExtreme:
      return draw % 3 == 0 ? kExtremes[draw / 3 % std::size(kExtremes)] : plain;
    case Flavour::kScaled:
      return sampling.magnitude * unit_of(draw);
    case Flavour::kPoints:
      return sampling
          .points[place < sampling.points.size() ? place : draw % sampling.points.size()];
  }
  return plain;
}

template <class T>
T sample_integer(uint64_t draw, size_t place, const Sampling& sampling) {
  using Limits = std::numeric_limits<T>;
  const Flavour flavour = sampling.flavour;
  if (flavour == Flavour::kPlain || sampling.has_plain_integers || std::is_same_v<T, bool>)
    return static_cast<T>(draw >> 63);
  if (flavour == Flavour::kScaled || flavour == Flavour::kPoints) {
    const double number = std::round(sample_float(draw, place, sampling));
    return static_cast<T>(
        static_cast<int64_t>(std::clamp(number, -0x1p62, 0x1p62)));  // It may wrap.
  }
  if (flavour == Flavour::kExtreme && draw % 2 == 0) {
    const T extremes[] = {Limits::max(), Limits::min(), static_cast<T>(Limits::max() / 3),
                          static_cast<T>(-1)};
    return extremes[draw / 2 % std::size(extremes)];
  }
  return static_cast<T>(static_cast<int>(draw / 2 % 15) - (Limits::is_signed ? 10 : 0));
}

absl::StatusOr<Tensor> sample_tensor(DType dtype, Sizes shape, const Sampling& sampling,
                                     size_t first_place, SampleEngine& engine) {
  void* data = nullptr;
  COCO_ASSIGN_OR_RETURN(Tensor tensor, Tensor::allocate(dtype, shape, &data));
  size_t place = first_place + sampling.round * tensor.num_elements();
  dispatch<kComputableTypes>(dtype, [&](auto zero) {
    using T = decltype(zero);
    for (T& element : absl::MakeSpan(static_cast<T*>(data), tensor.num_elements())) {
      if constexpr (std::is_integral_v<T>) {
        element = sample_integer<T>(engine(), place++, sampling);
      } else {
        element = static_cast<T>(sample_float(engine(), place++, sampling));
      }
    }
  });
  return tensor;
}

}  // namespace

bool round_to(DType precision, std::vector<Datum>& inputs) {
  for (Datum& input : inputs) {
    const Tensor wide = input.tensor();
    if (!kFloatTypes.contains(wide.dtype()) ||
        fraction_bits(wide.dtype()) <= fraction_bits(precision))
      continue;
    const Tensor narrow = from_doubles(precision, wide.shape(), to_doubles(wide));
    if (!narrow) return false;
    input = from_doubles(wide.dtype(), wide.shape(), to_doubles(narrow));
  }
  return true;
}

std::vector<Datum> nudged(const std::vector<Datum>& inputs) {
  SampleEngine engine;  // NOLINT(bugprone-random-generator-seed): a check must be repeatable.
  std::vector<Datum> moved = inputs;
  for (Datum& input : moved) {
    const Tensor tensor = input.tensor();
    const DType dtype = tensor.dtype();
    if (!kFloatTypes.contains(dtype)) continue;
    const double step = std::ldexp(1, -fraction_bits(dtype));
    std::vector<double> values = to_doubles(tensor);
    for (double& value : values) value *= engine() % 2 == 0 ? 1 + step : 1 - step;
    if (Tensor other = from_doubles(dtype, tensor.shape(), values)) input = std::move(other);
  }
  return moved;
}

std::optional<std::vector<Datum>> sample_inputs(const Graph& graph, const Sampling& sampling,
                                                const RunOptions& limits) {
  const int64_t size = sampling.size;
  const Unknowns unknowns = sampling.unknowns;
  SampleEngine engine(size * 4 + static_cast<int>(sampling.flavour) + (sampling.round << 12) +
                      absl::bit_cast<uint64_t>(sampling.magnitude));
  std::map<std::string, int64_t> symbols;
  const auto size_of = [&](absl::string_view symbol) -> Dim {
    return size == 1
               ? 1
               : symbols.try_emplace(std::string(symbol), size + symbols.size()).first->second;
  };
  int64_t unknowns_met = 0;
  const auto unknown_size = [&](size_t axes_after) {
    constexpr int64_t kSpread = 7;  // Keeps the tensors small.
    if (unknowns == Unknowns::kAlike) return size;
    const auto turn =
        unknowns == Unknowns::kByAxis ? static_cast<int64_t>(axes_after) : unknowns_met++;
    return size + 1 + turn % kSpread;
  };

  std::vector<Datum> inputs;
  size_t first_place = 0;
  for (const Value* input : graph.body()->arguments()) {
    if (const Tensor& fixed = graph.input_default(input->index())) {
      inputs.emplace_back(fixed);
      continue;
    }
    const Type type = input->type().substitute(size_of);
    if (!type.has_rank() || !kComputableTypes.contains(type.dtype())) return std::nullopt;
    std::vector<int64_t> shape;
    for (const Dim& dim : type.shape())
      shape.push_back(dim.is_static() ? dim.value() : unknown_size(type.rank() - 1 - shape.size()));
    if (!check_tensor_size(type.dtype(), shape, limits).ok()) return std::nullopt;
    const absl::StatusOr<Tensor> tensor =
        sample_tensor(type.dtype(), shape, sampling, first_place, engine);
    if (!tensor.ok()) return std::nullopt;
    first_place = sampling.points.size();  // Or every input would hold the same.
    inputs.emplace_back(*tensor);
  }
  return inputs;
}

}  // namespace coco::internal
