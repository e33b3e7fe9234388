#ifndef COCO_IR_REWRITE_INTERNAL_CHECKING_REGION_H_
#define COCO_IR_REWRITE_INTERNAL_CHECKING_REGION_H_

#include <memory>

#include "coco/ir/rewrite/rewriter.h"

namespace coco::internal {

// A rewrite that has not been committed: both sides are in the graph.
struct Proposal {
  const Op* root;
  absl::Span<const Op* const> seen;
  absl::Span<Op* const> created;
  Values replacements;
  const SizeAnalysis* sizes;  // Null unless the rule has relied on it.
};

// A region is both sides of a change in a graph of their own. Its outputs are those from before,
// and then as many from after.

// That of a rewrite, with the real constants and the shape arithmetic that they
// read. Whatever else they read is an input. Null if the rule has relied on too much of that
// arithmetic.
std::unique_ptr<Graph> extract_region(const Proposal& proposal);

// That of a whole graph, with the outputs that it has kept. Null if its inputs have changed.
std::unique_ptr<Graph> side_by_side(const Graph& before, const Graph& after);

}  // namespace coco::internal

#endif  // COCO_IR_REWRITE_INTERNAL_CHECKING_REGION_H_
