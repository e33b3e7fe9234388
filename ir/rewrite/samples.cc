#include "coco/ir/rewrite/samples.h"

#include <iterator>
#include <limits>
#include <map>
#include <string>

namespace coco::internal {
namespace {

template <class T>
T sample_integer(uint64_t draw, Flavour flavour) {
  using Limits = std::numeric_limits<T>;
  if (flavour == Flavour::kPlain || flavour == Flavour::kUnit || std::is_same_v<T, bool>)
    return static_cast<T>(draw >> 63);
  if (flavour == Flavour::kExtreme && draw % 2 == 0) {
    const T extremes[] = {Limits::max(), Limits::min(), static_cast<T>(Limits::max() / 3),
                          static_cast<T>(-1)};
    return extremes[draw / 2 % std::size(extremes)];
  }
  return static_cast<T>(static_cast<int>(draw / 2 % 15) - (Limits::is_signed ? 10 : 0));
}

double sample_float(uint64_t draw, Flavour flavour) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  constexpr double kExtremes[] = {
      std::numeric_limits<double>::quiet_NaN(), kInfinity, -kInfinity, -0.0, 1e30, -7e4, 1e-30};
  if (flavour == Flavour::kUnit) return static_cast<double>(draw >> 40) * 0x1p-23 - 1;
  const double plain = static_cast<double>(draw >> 11) * 0x1p-50 - 4;
  if (flavour == Flavour::kAwkward) return draw % 8 == 0 ? 0.0 : draw % 8 == 1 ? -0.0 : plain - 3.5;
  return flavour == Flavour::kExtreme && draw % 3 == 0 ? kExtremes[draw / 3 % std::size(kExtremes)]
                                                       : plain;
}

}  // namespace

absl::StatusOr<Tensor> sample_tensor(DType dtype, Sizes shape, Flavour flavour,
                                     SampleEngine& engine) {
  void* data = nullptr;
  COCO_ASSIGN_OR_RETURN(Tensor tensor, Tensor::allocate(dtype, shape, &data));
  dispatch<kComputableTypes>(dtype, [&](auto zero) {
    using T = decltype(zero);
    for (T& element : absl::MakeSpan(static_cast<T*>(data), tensor.num_elements())) {
      if constexpr (std::is_integral_v<T>) {
        element = sample_integer<T>(engine(), flavour);
      } else {
        element = static_cast<T>(sample_float(engine(), flavour));
      }
    }
  });
  return tensor;
}

std::optional<std::vector<Datum>> sample_inputs(const Graph& graph, int64_t size, Flavour flavour,
                                                const RunOptions& limits, Unknowns unknowns) {
  SampleEngine engine(size * 4 + static_cast<int>(flavour));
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
  for (const Value* input : graph.body()->arguments()) {
    const Type type = input->type().substitute(size_of);
    if (!type.has_rank() || !kComputableTypes.contains(type.dtype())) return std::nullopt;
    std::vector<int64_t> shape;
    for (const Dim& dim : type.shape())
      shape.push_back(dim.is_static() ? dim.value() : unknown_size(type.rank() - 1 - shape.size()));
    if (!check_tensor_size(type.dtype(), shape, limits).ok()) return std::nullopt;
    const absl::StatusOr<Tensor> tensor = sample_tensor(type.dtype(), shape, flavour, engine);
    if (!tensor.ok()) return std::nullopt;
    inputs.emplace_back(*tensor);
  }
  return inputs;
}

}  // namespace coco::internal
