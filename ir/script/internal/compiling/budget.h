#ifndef COCO_IR_SCRIPT_INTERNAL_COMPILING_BUDGET_H_
#define COCO_IR_SCRIPT_INTERNAL_COMPILING_BUDGET_H_

#include <algorithm>
#include <cstddef>
#include <limits>

#include "coco/ir/script/internal/compiling/item.h"

namespace coco::internal::script {

// The work that one script may cause. Loops, templates, inlining and '*' can each double it with
// one more line, and any number of definitions can repeat that. A step takes about one value's
// memory.
class Budget {
 public:
  // A script that is merely long always fits.
  Budget(size_t max_ops, size_t source_bytes)
      : limit_(8 * (std::min(max_ops, std::numeric_limits<size_t>::max() / 16) + source_bytes)) {}

  size_t limit() const { return limit_; }
  bool is_spent() const { return steps_ > limit_; }

  // For an expression that gave `item`, which whatever reads it may copy.
  void charge(const Item& item) { steps_ += 1 + item.bulk(); }
  void charge(size_t steps) { steps_ += steps; }
  // For an op that inlining made.
  void charge(const Op* op) { steps_ += op->num_operands() + op->num_results(); }

 private:
  size_t limit_;
  size_t steps_ = 0;
};

}  // namespace coco::internal::script

#endif  // COCO_IR_SCRIPT_INTERNAL_COMPILING_BUDGET_H_
