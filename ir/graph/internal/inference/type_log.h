#ifndef COCO_IR_GRAPH_INTERNAL_INFERENCE_TYPE_LOG_H_
#define COCO_IR_GRAPH_INTERNAL_INFERENCE_TYPE_LOG_H_

#include <cstddef>
#include <utility>
#include <vector>

#include "coco/ir/graph/internal/structure/access.h"

namespace coco::internal {

// Puts back the types and the numbers of results that it has saved, unless keep_if() says not to.
class TypeLog {
 public:
  TypeLog() = default;
  TypeLog(const TypeLog&) = delete;
  TypeLog& operator=(const TypeLog&) = delete;
  ~TypeLog() {
    for (; !types_.empty(); types_.pop_back())
      Access::set_type(types_.back().first, types_.back().second);
    for (const auto& [op, count] : counts_) {
      if (op->num_results() > count) Access::drop_results_from(op, count);
    }
  }

  void save(Value* value) { types_.emplace_back(value, Access::type(value)); }
  void save(Op* op) {
    for (Value* result : op->results()) save(result);
    if (op->kind().num_results == kVariadic) counts_.emplace_back(op, op->num_results());
  }
  // Returns `outcome`, and keeps the new types if it is OK.
  absl::Status keep_if(absl::Status outcome) {
    if (!outcome.ok()) return outcome;
    types_.clear();
    counts_.clear();
    return outcome;
  }

 private:
  std::vector<std::pair<Value*, const InternedType*>> types_;
  std::vector<std::pair<Op*, size_t>> counts_;
};

}  // namespace coco::internal

#endif  // COCO_IR_GRAPH_INTERNAL_INFERENCE_TYPE_LOG_H_
