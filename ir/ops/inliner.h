// Putting a callee's ops in the place of a Call.
#ifndef COCO_IR_OPS_INLINER_H_
#define COCO_IR_OPS_INLINER_H_

#include <cstddef>
#include <functional>
#include <vector>

#include "coco/ir/graph/symbol_table.h"
#include "coco/ir/ops/call.h"

namespace coco {

struct InlineOptions {
  // Which callees to inline; by default, all that have a graph.
  std::function<bool(const Graph& callee)> wanted{};
  // Inlining that would give a graph more ops than this is refused before it starts.
  size_t max_ops = SymbolTable::kDefaultMaxInlinedOps;
  // Also inlines the calls that name a target, and notes that on their ops under kTargetKey.
  bool inline_partitions = false;
};

// Inlines the graph's calls, and theirs, and infers types again with what that reveals. It takes
// time in proportion to the result, and does not recurse on the chain of calls. If a callee's op
// turns out not to accept its operands, the error names the calls that led there. A failure
// changes nothing.
absl::Status inline_calls(Graph& graph, const SymbolTable& symbols,
                          const InlineOptions& options = {});

namespace internal {

// In order, those in nested blocks too.
std::vector<const Call*> calls_in(const Graph& graph);

// Inlines one attached call, to `callee`, and returns the values that stand for its results. A
// failure may leave part of the copy behind.
absl::StatusOr<std::vector<Value*>> inline_call(Call* call, const Graph& callee,
                                                const SymbolTable& symbols,
                                                const InlineOptions& options);

}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_INLINER_H_
