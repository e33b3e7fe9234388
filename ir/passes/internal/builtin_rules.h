// What builtin_passes() is made of. Each has a file of its own, which uses only the public API.
#ifndef COCO_IR_PASSES_INTERNAL_BUILTIN_RULES_H_
#define COCO_IR_PASSES_INTERNAL_BUILTIN_RULES_H_

#include <vector>

#include "coco/ir/rewrite/pass_manager.h"
#include "coco/ir/rewrite/rewriter.h"

namespace coco::builtin {

absl::Status merge_common_subexpressions(Graph& graph, PassContext& context);

Rule batched_transpose_rule();
Rule sequence_at_rule();
std::vector<Rule> transpose_rules();
std::vector<Rule> folding_rules();
std::vector<Rule> size_rules();
std::vector<Rule> no_op_rules();
std::vector<Rule> chain_rules();
std::vector<Rule> arithmetic_rules();
std::vector<Rule> piece_rules();
std::vector<Rule> recognition_rules();
std::vector<Rule> affine_rules();
std::vector<Rule> matrix_rules();
std::vector<Rule> padding_rules();

}  // namespace coco::builtin

#endif  // COCO_IR_PASSES_INTERNAL_BUILTIN_RULES_H_
