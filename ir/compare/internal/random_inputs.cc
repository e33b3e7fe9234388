#include "coco/ir/compare/random_inputs.h"

#include <random>
#include <type_traits>

#include "coco/core/internal/text/quoting.h"
#include "coco/core/located_status.h"
#include "coco/ir/graph/default_sizes.h"

namespace coco {
namespace {

// The standard fixes this generator's output, though not that of its distributions.
absl::StatusOr<Tensor> random_tensor(const Type& type, int64_t unknown_size,
                                     std::mt19937_64& engine) {
  COCO_RETURN_IF_ERROR(type.validate());
  std::vector<int64_t> shape;
  for (const Dim& dim : type.shape()) shape.push_back(dim.is_static() ? dim.value() : unknown_size);
  void* data = nullptr;
  COCO_ASSIGN_OR_RETURN(Tensor tensor, Tensor::allocate(type.dtype(), shape, &data));
  dispatch<kComputableTypes>(type.dtype(), [&](auto zero) {
    using T = decltype(zero);
    for (T& element : absl::MakeSpan(static_cast<T*>(data), tensor.num_elements())) {
      if constexpr (std::is_integral_v<T>) {
        element = static_cast<T>(engine() >> 63);
      } else {
        element = static_cast<T>(static_cast<double>(engine() >> 40) * 0x1p-23 - 1);
      }
    }
  });
  return tensor;
}

}  // namespace

absl::StatusOr<std::vector<Datum>> random_inputs(const Graph& graph,
                                                 const RandomInputOptions& options) {
  std::map<std::string, int64_t> sizes = options.sizes;
  sizes.merge(default_sizes(graph));
  const auto size_of = [&](absl::string_view symbol) -> Dim {
    const auto given = sizes.find(std::string(symbol));
    return given == sizes.end() ? options.other_size : given->second;
  };
  std::mt19937_64 engine(options.seed);
  std::vector<Datum> inputs(graph.num_inputs());
  for (const Value* input : graph.body()->arguments()) {
    if (graph.input_default(input->index())) continue;
    const std::string label =
        absl::StrCat("input ", input->name().empty() ? absl::StrCat(input->index())
                                                     : internal::quote_if_needed(input->name()));
    const Type type = input->type().substitute(size_of);
    if (!type.has_rank() || !kComputableTypes.contains(type.dtype()))
      return absl::UnimplementedError(
          absl::StrCat("cannot make up ", label, ", whose type is ", input->type().to_string()));
    const absl::StatusOr<Tensor> tensor = random_tensor(type, options.other_size, engine);
    if (!tensor.ok()) return with_context(tensor.status(), label);
    inputs[input->index()] = *tensor;
  }
  return inputs;
}

}  // namespace coco
