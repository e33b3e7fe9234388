#include "coco/ir/passes/passes.h"

#include <initializer_list>

#include "coco/ir/graph/expansion.h"
#include "coco/ir/ops/inliner.h"
#include "coco/ir/passes/parts.h"

namespace coco {
namespace {

absl::Status inline_all(Graph& graph, PassContext& context) {
  if (!context.options().symbols) return absl::OkStatus();
  size_t callees = 0;
  InlineOptions options;
  options.wanted = [&](const Graph& /*callee*/) {
    ++callees;
    return true;
  };
  COCO_RETURN_IF_ERROR(inline_calls(graph, *context.options().symbols, options));
  context.tally("inline-function").changes += callees;
  return absl::OkStatus();
}

absl::Status expand_all(Graph& graph, PassContext& context) {
  Tally& tally = context.tally("expand-composite");
  return expand_composites(graph, [&](const Op* /*op*/) {
    ++tally.changes;
    return true;
  });
}

std::vector<Rule> join(std::initializer_list<std::vector<Rule>> lists) {
  std::vector<Rule> rules;
  for (const std::vector<Rule>& list : lists) rules.insert(rules.end(), list.begin(), list.end());
  return rules;
}

}  // namespace

PassManager builtin_passes() {
  PassManager manager;
  manager.add({"inline", inline_all})
      .add({"expand", expand_all})
      .add({"dce", internal::remove_dead_code})
      .add({"cse", internal::merge_common_subexpressions})
      .add({"shapes", internal::merge_equal_shapes})
      .add(Pass::of_rules("no-ops", internal::no_op_rules()))
      .add(internal::folding_pass())
      .add(Pass::of_rules("recognize", internal::recognition_rules()))
      .add(Pass::of_rules("fuse", join({internal::matrix_rules(), internal::affine_rules(),
                                        internal::padding_rules()})))
      .add(Pass::of_rules("chains", internal::chain_rules()));
  // Patterns are recognised and fused before chains blur their edges.
  manager.add_pipeline("simplify",
                       {"dce", "no-ops", "fold", "shapes", "cse", "recognize", "fuse", "chains"},
                       /*repeats=*/true);
  manager.add_pipeline("default", {"inline", "simplify"});
  return manager;
}

}  // namespace coco
