// What builtin_passes() is made of. Each has a file of its own.
#ifndef COCO_IR_PASSES_PARTS_H_
#define COCO_IR_PASSES_PARTS_H_

#include <vector>

#include "coco/ir/rewrite/pass_manager.h"
#include "coco/ir/rewrite/rewriter.h"

namespace coco::internal {

absl::Status remove_dead_code(Graph& graph, PassContext& context);
absl::Status merge_common_subexpressions(Graph& graph, PassContext& context);
absl::Status merge_equal_shapes(Graph& graph, PassContext& context);

Pass folding_pass();

std::vector<Rule> no_op_rules();
std::vector<Rule> chain_rules();
std::vector<Rule> recognition_rules();
std::vector<Rule> affine_rules();
std::vector<Rule> matrix_rules();
std::vector<Rule> padding_rules();

}  // namespace coco::internal

#endif  // COCO_IR_PASSES_PARTS_H_
