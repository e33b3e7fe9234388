#ifndef COCO_IR_SCRIPT_INTERNAL_COMPILING_CALL_ORDER_H_
#define COCO_IR_SCRIPT_INTERNAL_COMPILING_CALL_ORDER_H_

#include <cstddef>
#include <optional>
#include <vector>

#include "coco/ir/script/internal/compiling/batch.h"

namespace coco::internal::script {

// The order in which to define a script, callees first, so that no definition waits for another.
class CallOrder {
 public:
  // Fails for recursion. Linear in the script, and it does not recurse on a chain of calls.
  static absl::StatusOr<CallOrder> of(const Batch& batch, absl::Span<const Def> defs);

  // Indices into `defs`.
  const std::vector<size_t>& order() const { return order_; }
  // `status`, followed by a note for each call that led to the definition at `index`.
  absl::Status with_callers(absl::Status status, size_t index) const;

 private:
  struct Edge {
    size_t def;
    size_t offset;
  };

  explicit CallOrder(const Source& source) : source_(&source) {}

  const Source* source_;
  std::vector<size_t> order_;
  std::vector<std::optional<Edge>> first_callers_;
};

}  // namespace coco::internal::script

#endif  // COCO_IR_SCRIPT_INTERNAL_COMPILING_CALL_ORDER_H_
