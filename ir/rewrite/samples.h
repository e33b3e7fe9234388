// Inputs for trying a graph.
#ifndef COCO_IR_REWRITE_SAMPLES_H_
#define COCO_IR_REWRITE_SAMPLES_H_

#include <cstdint>
#include <optional>
#include <random>
#include <vector>

#include "coco/ir/exec/kernel.h"
#include "coco/ir/graph/graph.h"

namespace coco::internal {

enum class Flavour : uint8_t {
  kPlain,    // Floats within 4 of zero, and integers that suit an index: 0 and 1.
  kAwkward,  // Mostly negative, with zeros of both signs.
  kExtreme,  // NaN, infinities, and the very large and small, among plain values.
  kUnit,     // Floats from -1 to 1, and plain integers.
};

// The standard fixes this generator's output, though not that of its distributions.
using SampleEngine = std::mt19937_64;

// `dtype` is one of kComputableTypes.
absl::StatusOr<Tensor> sample_tensor(DType dtype, Sizes shape, Flavour flavour,
                                     SampleEngine& engine);

// Which unknown dimensions get the same size. Ops often need some to agree, and a rule that relies
// on that without proof shows only where they do not.
enum class Unknowns : uint8_t { kAlike, kByAxis, kApart };

// The same on every run. With a `size` of 1 every symbol is 1, and otherwise they count up from it,
// so that no two are alike. Nothing if an input is not a tensor of known rank and element type, or
// would be too large.
std::optional<std::vector<Datum>> sample_inputs(const Graph& graph, int64_t size, Flavour flavour,
                                                const RunOptions& limits,
                                                Unknowns unknowns = Unknowns::kAlike);

}  // namespace coco::internal

#endif  // COCO_IR_REWRITE_SAMPLES_H_
