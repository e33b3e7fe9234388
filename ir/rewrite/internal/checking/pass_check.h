// Checked mode for a pass that is not made of rules.
#ifndef COCO_IR_REWRITE_INTERNAL_CHECKING_PASS_CHECK_H_
#define COCO_IR_REWRITE_INTERNAL_CHECKING_PASS_CHECK_H_

#include <optional>

#include "coco/ir/rewrite/internal/checking/checker.h"
#include "coco/ir/rewrite/pass_manager.h"

namespace coco::internal {

// Compares the whole `graph` with a clone from `before` the pass, unless it is the same. If they
// differ, it puts the old ops back, and adds a mismatch to the report. Both graphs are verified.
Verdict::Kind check_pass(const Pass& pass, const Graph& before, Graph& graph, PassContext& context);

}  // namespace coco::internal

#endif  // COCO_IR_REWRITE_INTERNAL_CHECKING_PASS_CHECK_H_
