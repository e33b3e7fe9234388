// Which inputs, outputs and inner values of two graphs stand for each other.
#ifndef COCO_IR_COMPARE_INTERNAL_PAIRING_H_
#define COCO_IR_COMPARE_INTERNAL_PAIRING_H_

#include <cstddef>
#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "coco/ir/compare/diff.h"
#include "coco/ir/graph/permutation.h"

namespace coco::internal {

// For each input or output of `a`, its index in `b`, if it has one.
std::vector<std::optional<size_t>> match_inputs(const Graph& a, const Graph& b);
std::vector<std::optional<size_t>> match_outputs(const Graph& a, const Graph& b);

// Pairs results of the ops in the two bodies, in the order of `a`: those that are given, then
// outputs, then by name, and then by location. A value has at most one partner. What is computed
// from weights alone is left out, so that a wrong weight shows at the layer that uses it.
std::vector<ValuePair> pair_values(const Graph& a, const Graph& b,
                                   absl::Span<const ValuePair> given);

// How a tensor in the layout `b` stands for the same one in the layout `a`.
TensorEncoding between(const Permutation& a, const Permutation& b);
TensorEncoding between_outputs(const Graph& a, size_t of_a, const Graph& b, size_t of_b);

}  // namespace coco::internal

#endif  // COCO_IR_COMPARE_INTERNAL_PAIRING_H_
