// From the pairs that were compared to the ops that are to blame.
#ifndef COCO_IR_COMPARE_INTERNAL_DIVERGENCE_H_
#define COCO_IR_COMPARE_INTERNAL_DIVERGENCE_H_

#include <optional>

#include "absl/types/span.h"
#include "coco/ir/compare/diff.h"

namespace coco::internal {

// `pairs` are in the order of `a`, and `comparisons` has one for each.
std::optional<Divergence> find_divergence(const Graph& a, const Graph& b,
                                          absl::Span<const ValuePair> pairs,
                                          absl::Span<const ValueComparison> comparisons);

}  // namespace coco::internal

#endif  // COCO_IR_COMPARE_INTERNAL_DIVERGENCE_H_
