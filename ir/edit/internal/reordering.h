#ifndef COCO_IR_EDIT_INTERNAL_REORDERING_H_
#define COCO_IR_EDIT_INTERNAL_REORDERING_H_

#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "coco/ir/graph/block.h"

namespace coco::internal {

// `op` must follow `needed`.
struct Dependence {
  Op* op;
  Op* needed;
};

// Moves each op of `stretch`, a run of one block, after those that it reads. The ops of each group
// end up together, in the group's order. Ops with effects keep their order, and so does all else
// that can. If there is a cycle, it moves nothing and returns a step of it: from a group, if one is
// on it. O(size of the stretch).
std::optional<Dependence> reorder(absl::Span<Op* const> stretch,
                                  absl::Span<const std::vector<Op*>> groups = {});

}  // namespace coco::internal

#endif  // COCO_IR_EDIT_INTERNAL_REORDERING_H_
