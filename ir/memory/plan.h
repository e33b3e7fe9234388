// Giving each value of a graph its place in one arena. See docs/memory.md.
//
//   COCO_ASSIGN_OR_RETURN(const coco::MemoryPlan plan, coco::plan_memory(graph));
//   std::vector<char> arena(plan.arena_bytes);
//   char* input = arena.data() + plan.at(graph.input(0)).offset;
#ifndef COCO_IR_MEMORY_PLAN_H_
#define COCO_IR_MEMORY_PLAN_H_

#include <cstdint>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "coco/ir/graph/side_table.h"
#include "coco/ir/graph/symbol_table.h"
#include "coco/ir/memory/packing.h"
#include "coco/ir/memory/report.h"
#include "coco/ir/memory/rules.h"

namespace coco {

struct PlanOptions {
  MemoryRules rules{};
  PackOptions packing{};
  // With it, the values inside each partition or other callee are planned too, and its arguments
  // and outputs lie where the Call's operands and results do. Otherwise a Call is an op like any.
  const SymbolTable* symbols = nullptr;
};

struct Placement {
  int64_t offset = 0;
  int64_t size = 0;  // Rounded up to the alignment.
  // The lifetime of the value and its views: from the step `start` up to, but not including, `end`.
  // The steps are those of MemoryReport.
  int64_t start = 0;
  int64_t end = 0;
};

// As in a side table, an entry belongs to its key alone, and a destroyed key stops the program.
class MemoryPlan {
 public:
  // Null for a constant, which is not in the arena.
  const Placement* find(const Value* value) const;
  // Stops the program where find() gives null.
  const Placement& at(const Value* value) const;
  // Null if the op asked for none.
  const Placement* find_scratch(const Op* op) const;

  // For a plan of your own, which check_plan() can then judge by its offsets.
  void place(const Value* value, const Placement& placement);
  void place_scratch(const Op* op, const Placement& placement);

  int64_t arena_bytes = 0;
  // No plan with this order and this sharing is smaller.
  int64_t lower_bound = 0;

 private:
  // By graph, since partitions are graphs of their own.
  absl::flat_hash_map<const OpManager*, ValueMap<Placement>> values_;
  absl::flat_hash_map<const OpManager*, OpMap<Placement>> scratch_;
};

// Plans the valid `graph` for running its ops in the order that they have. A symbol has its default
// size. The plan has passed check_plan(). Fails, naming the value, if a size is not known.
//
// All that an op with blocks reads or gives is live while it runs. So a runtime copies into a
// block's arguments before it, and out of its outputs into the op's results after it.
absl::StatusOr<MemoryPlan> plan_memory(const Graph& graph, const PlanOptions& options = {},
                                       MemoryReport* report = nullptr);

// Proves that each value lies in the arena as the rules ask, and is still whole wherever it is
// read. It knows nothing of how the plan was made. O(n log n).
absl::Status check_plan(const Graph& graph, const MemoryPlan& plan,
                        const PlanOptions& options = {});

}  // namespace coco

#endif  // COCO_IR_MEMORY_PLAN_H_
