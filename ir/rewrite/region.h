#ifndef COCO_IR_REWRITE_REGION_H_
#define COCO_IR_REWRITE_REGION_H_

#include <memory>

#include "coco/ir/rewrite/rewriter.h"

namespace coco::internal {

// A rewrite that has not been committed: both sides are in the graph.
struct Proposal {
  const Op* root;
  absl::Span<const Op* const> seen;
  absl::Span<Op* const> created;
  Values replacements;
};

// Both sides in a graph of their own, with the real constants and the shape arithmetic that they
// read. Whatever else they read is an input. Its outputs are the replaced results, and then as many
// replacements.
std::unique_ptr<Graph> extract_region(const Proposal& proposal);

}  // namespace coco::internal

#endif  // COCO_IR_REWRITE_REGION_H_
