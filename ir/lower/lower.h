// Rewriting a graph until a target accepts all of it. See docs/lowering.md.
#ifndef COCO_IR_LOWER_LOWER_H_
#define COCO_IR_LOWER_LOWER_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "coco/ir/compare/op_summary.h"
#include "coco/ir/lower/target.h"
#include "coco/ir/rewrite/context.h"

namespace coco {

struct LowerOptions {
  // The backend computes new weights, and runs the checks. With `symbols`, calls are inlined. The
  // targets take the place of `accepts`.
  PassOptions passes{};
  // The most ops that may come from unrolling loops and recurrent layers, and from splitting groups
  // and batches, in all.
  int64_t max_unrolled_ops = 200'000;
};

// An op that no target accepts, and that cannot be made from ops that they do.
struct Obstacle {
  OpSummary layer;
  std::string refusal;
  // For each rule that was tried, its name and what stopped it.
  std::vector<std::string> tried;
};

struct LowerReport {
  PassReport passes;
  std::vector<Obstacle> obstacles;
};

// A copy of `graph` in which one of `targets` accepts each op. They are in order of preference: an
// op is rewritten for an earlier one if it can be, even though a later one would take it.
// partition() then splits the graph among them. It takes time in proportion to the graph and the
// result.
//
// If there are obstacles, it tries again with the graph's default_sizes(). If some remain it fails,
// and its message lists them all, grouped by cause. It fills in `report` either way.
absl::StatusOr<std::unique_ptr<Graph>> lower(const Graph& graph, absl::Span<const Target> targets,
                                             const LowerOptions& options = {},
                                             LowerReport* report = nullptr);

}  // namespace coco

#endif  // COCO_IR_LOWER_LOWER_H_
