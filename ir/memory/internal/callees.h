#ifndef COCO_IR_MEMORY_INTERNAL_CALLEES_H_
#define COCO_IR_MEMORY_INTERNAL_CALLEES_H_

#include <memory>

#include "absl/container/flat_hash_set.h"
#include "coco/core/status.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/symbol_table.h"
#include "coco/ir/ops/call.h"

namespace coco::memory {

// Finds the graphs of the calls that a walk goes into, and keeps them alive.
class Callees {
 public:
  explicit Callees(const SymbolTable* symbols) : symbols_(symbols) {}

  // Null unless it is a Call whose graph is known. `depth` counts the calls and blocks around it.
  absl::StatusOr<const Graph*> enter(const Op* op, int depth) {
    const auto* call = dyn_cast<Call>(op);
    if (!call || !symbols_) return nullptr;
    COCO_ASSIGN_OR_RETURN(const auto callee, symbols_->graph_of(call->attributes().callee));
    if (!callee) return nullptr;
    if (depth >= kMaxBlockDepth)
      return error_at(op,
                      error("it is inside ", depth, " calls and blocks; use inline_calls first"));
    if (!entered_.insert(callee).second)
      return error_at(op, error("its callee is called twice, but a value has one place; use "
                                "inline_calls first"));
    return callee.get();
  }

 private:
  const SymbolTable* symbols_;
  absl::flat_hash_set<std::shared_ptr<const Graph>> entered_;
};

}  // namespace coco::memory

#endif  // COCO_IR_MEMORY_INTERNAL_CALLEES_H_
