#include "coco/ir/passes/passes.h"

#include <initializer_list>

#include "coco/ir/graph/dead_ops.h"
#include "coco/ir/graph/expansion.h"
#include "coco/ir/ops/inliner.h"
#include "coco/ir/ops/integer.h"
#include "coco/ir/passes/internal/builtin_rules.h"

namespace coco {
namespace {

// inline-function:
//        Call(x, callee=f), where f(a) = ReLU(a)
//     => ReLU(x)
absl::Status inline_all(Graph& graph, PassContext& context) {
  if (!context.options().symbols) return absl::OkStatus();
  size_t callees = 0;
  InlineOptions options;
  options.max_ops = context.options().symbols->max_inlined_ops();
  options.wanted = [&](const Graph& /*callee*/) {
    ++callees;
    return true;
  };
  COCO_RETURN_IF_ERROR(inline_calls(graph, *context.options().symbols, options));
  context.tally("inline-function").changes += callees;
  return absl::OkStatus();
}

// expand-composite:
//        HardSwish(x)
//     => x * HardSigmoid(x, alpha=1/6)
absl::Status expand_all(Graph& graph, PassContext& context) {
  Tally& tally = context.tally("expand-composite");
  return expand_composites(graph, [&](const Op* op) {
    // Its definition is not within rounding of it.
    if (IntegerForm::is_declared_by(op->kind())) return false;
    ++tally.changes;
    return true;
  });
}

// dead-code:
//        y = f(x); unused = g(y); return y
//     => y = f(x); return y
absl::Status remove_dead_code(Graph& graph, PassContext& context) {
  context.tally("dead-code").changes += erase_dead_ops(graph.body());
  return absl::OkStatus();
}

std::vector<Rule> join(std::initializer_list<std::vector<Rule>> lists) {
  std::vector<Rule> rules;
  for (const std::vector<Rule>& list : lists) rules.insert(rules.end(), list.begin(), list.end());
  return rules;
}

}  // namespace

PassManager builtin_passes() {
  PassManager manager;
  manager.add({"inline", inline_all, {}, Contract::kExact})
      .add({"expand", expand_all, {}, Contract::kRounding})
      .add({"dce", remove_dead_code, {}, Contract::kExact})
      .add({"cse", builtin::merge_common_subexpressions, {}, Contract::kExact})
      .add(Pass::of_rules("shapes", builtin::size_rules()))
      .add(Pass::of_rules("no-ops", builtin::no_op_rules()))
      .add(Pass::of_rules("fold", builtin::folding_rules()))
      .add(Pass::of_rules("recognize", builtin::recognition_rules()))
      .add(Pass::of_rules("fuse", join({builtin::matrix_rules(), builtin::affine_rules(),
                                        builtin::padding_rules()})))
      .add(Pass::of_rules("chains", join({builtin::transpose_rules(),
                                          builtin::chain_rules(),
                                          builtin::arithmetic_rules(),
                                          builtin::piece_rules(),
                                          {builtin::batched_transpose_rule()}})));
  // Patterns are recognised and fused before chains blur their edges.
  manager.add_pipeline("simplify",
                       {"dce", "no-ops", "fold", "shapes", "cse", "recognize", "fuse", "chains"},
                       /*repeats=*/true);
  manager.add_pipeline("default", {"inline", "simplify"});
  manager.add_pipeline("none", {});
  return manager;
}

}  // namespace coco
