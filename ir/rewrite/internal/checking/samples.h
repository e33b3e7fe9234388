// Inputs for trying a graph.
#ifndef COCO_IR_REWRITE_INTERNAL_CHECKING_SAMPLES_H_
#define COCO_IR_REWRITE_INTERNAL_CHECKING_SAMPLES_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "coco/ir/exec/kernel.h"
#include "coco/ir/graph/graph.h"

namespace coco::internal {

enum class Flavour : uint8_t {
  kPlain,    // Floats within 4 of zero, and integers that suit an index: 0 and 1.
  kAwkward,  // Mostly negative, with zeros of both signs.
  kExtreme,  // NaN, infinities, and the very large and small, among plain values.
  kScaled,   // Within Sampling::magnitude of zero.
  kPoints,   // Drawn from Sampling::points.
};

// Which unknown dimensions get the same size. Ops often need some to agree, and a rule that relies
// on that without proof shows only where they do not.
enum class Unknowns : uint8_t { kAlike, kByAxis, kApart };

struct Sampling {
  Flavour flavour = Flavour::kPlain;
  Unknowns unknowns = Unknowns::kAlike;
  double magnitude = 0;
  absl::Span<const double> points{};
  // With 1 every symbol is 1, and otherwise they count up from this, so that no two are alike.
  int64_t size = 1;
  // Gives other values of the same flavour.
  int round = 0;
  bool has_plain_integers = false;
};

// The same on every run. An input with a default gets that. Nothing if another is not a tensor of
// known rank and element type, or would be too large.
std::optional<std::vector<Datum>> sample_inputs(const Graph& graph, const Sampling& sampling,
                                                const RunOptions& limits);

// Rounds the floats that are more precise than `precision` to it, and keeps their types. Says
// whether it can hold them.
bool round_to(DType precision, std::vector<Datum>& inputs);

// `inputs`, with each float moved by about its last place, up or down.
std::vector<Datum> nudged(const std::vector<Datum>& inputs);

}  // namespace coco::internal

#endif  // COCO_IR_REWRITE_INTERNAL_CHECKING_SAMPLES_H_
