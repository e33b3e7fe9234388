// Applying rules to a graph.
#ifndef COCO_IR_REWRITE_DRIVER_H_
#define COCO_IR_REWRITE_DRIVER_H_

#include <string>

#include "coco/ir/rewrite/rewriter.h"

namespace coco {

// An op may be rewritten into ops that are rewritten in turn, this many times over. Rewrites that
// leave fewer ops are not counted.
inline constexpr int kMaxRewriteGenerations = 128;

// Applies the rules to a verified graph until none applies: ops in order, and for each, rules in
// order, so the result is the same on every run. Ops that become unused are erased. It fails,
// naming them, if rules undo each other or one proposes something invalid; the graph is still sound
// then.
absl::Status apply_rules(Graph& graph, absl::Span<const Rule> rules, PassContext& context);

// Tries one rule on one op, for a pass that finds its own candidates. Says whether `op` was
// replaced.
absl::StatusOr<bool> apply_rule(Graph& graph, const Rule& rule, Op* op, PassContext& context);

// Why the rule does not rewrite `op`, or "" if it would. The graph is left as it was.
std::string explain(Graph& graph, const Rule& rule, Op* op, const PassOptions& options = {});

}  // namespace coco

#endif  // COCO_IR_REWRITE_DRIVER_H_
