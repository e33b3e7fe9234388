#include "coco/ir/rewrite/samples.h"

#include <iterator>
#include <limits>
#include <map>
#include <random>
#include <string>

namespace coco::internal {
namespace {

template <class T>
T sample_integer(uint32_t draw, Flavour flavour) {
  using Limits = std::numeric_limits<T>;
  if (flavour == Flavour::kPlain || std::is_same_v<T, bool>) return static_cast<T>(draw >> 8 & 1);
  if (flavour == Flavour::kExtreme && draw % 2 == 0) {
    const T extremes[] = {Limits::max(), Limits::min(), static_cast<T>(Limits::max() / 3),
                          static_cast<T>(-1)};
    return extremes[draw / 2 % std::size(extremes)];
  }
  return static_cast<T>(static_cast<int>(draw / 2 % 15) - (Limits::is_signed ? 10 : 0));
}

double sample_float(uint32_t draw, Flavour flavour) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  constexpr double kExtremes[] = {
      std::numeric_limits<double>::quiet_NaN(), kInfinity, -kInfinity, -0.0, 1e30, -7e4, 1e-30};
  const double plain = draw / 268'435'456.1 - 4;  // A draw has 31 bits.
  if (flavour == Flavour::kAwkward) return draw % 8 == 0 ? 0.0 : draw % 8 == 1 ? -0.0 : plain - 3.5;
  return flavour == Flavour::kExtreme && draw % 3 == 0 ? kExtremes[draw / 3 % std::size(kExtremes)]
                                                       : plain;
}

}  // namespace

std::optional<std::vector<Datum>> sample_inputs(const Graph& graph, int64_t size, Flavour flavour,
                                                const RunOptions& limits) {
  std::minstd_rand engine(1 + size * 3 + static_cast<int>(flavour));
  engine.discard(2);
  std::map<std::string, int64_t> symbols;
  const auto size_of = [&](absl::string_view symbol) -> Dim {
    return size == 1
               ? 1
               : symbols.try_emplace(std::string(symbol), size + symbols.size()).first->second;
  };

  std::vector<Datum> inputs;
  for (const Value* input : graph.body()->arguments()) {
    const Type type = input->type().substitute(size_of);
    if (!type.has_rank() || !kComputableTypes.contains(type.dtype())) return std::nullopt;
    std::vector<int64_t> shape;
    for (const Dim& dim : type.shape()) shape.push_back(dim.is_static() ? dim.value() : size);
    if (!check_tensor_size(type.dtype(), shape, limits).ok()) return std::nullopt;

    void* data = nullptr;
    const absl::StatusOr<Tensor> tensor = Tensor::allocate(type.dtype(), shape, &data);
    if (!tensor.ok()) return std::nullopt;
    dispatch<kComputableTypes>(type.dtype(), [&](auto zero) {
      using T = decltype(zero);
      for (T& element : absl::MakeSpan(static_cast<T*>(data), tensor->num_elements())) {
        if constexpr (std::is_integral_v<T>) {
          element = sample_integer<T>(engine(), flavour);
        } else {
          element = static_cast<T>(sample_float(engine(), flavour));
        }
      }
    });
    inputs.emplace_back(*tensor);
  }
  return inputs;
}

}  // namespace coco::internal
