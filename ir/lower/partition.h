// Splitting a graph among targets. See docs/partitions.md.
#ifndef COCO_IR_LOWER_PARTITION_H_
#define COCO_IR_LOWER_PARTITION_H_

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "coco/ir/edit/outline.h"
#include "coco/ir/lower/target.h"

namespace coco {

struct PartitionOptions {
  // A piece with fewer ops, not counting constants, goes to the next target that accepts them all.
  size_t min_ops = 1;
};

// Gives each op of the body to the first of `targets` that accepts it and all that is inside it,
// and outlines each target's ops in pieces as large as they can be without a cycle. The body is
// left with a Call for each, which names its target. They are returned in the order that they run
// in.
//
//   x -> Conv2D -> Add -> Softmax -> y
//   x -> Call(chip_0, target=chip) -> Call(host_0, target=host) -> y
//
// Fails, and changes nothing, if no target accepts an op: lower() comes first. It takes time in
// proportion to the graph.
absl::StatusOr<std::vector<Outlined>> partition(Graph& graph, absl::Span<const Target> targets,
                                                const PartitionOptions& options = {});

}  // namespace coco

#endif  // COCO_IR_LOWER_PARTITION_H_
