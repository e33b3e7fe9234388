#ifndef COCO_IR_REWRITE_INTERNAL_CHECKING_CHECK_BUDGET_H_
#define COCO_IR_REWRITE_INTERNAL_CHECKING_CHECK_BUDGET_H_

#include <map>
#include <string>

#include "coco/ir/compare/internal/effort.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/side_table.h"

namespace coco::internal {

// A check makes up the whole of each value that its region reads. If a rule rewrites each of the n
// readers of one value of n elements, checking them all would be quadratic.
class CheckBudget {
 public:
  // Says whether the rewrite of `root` is to be checked, and then counts it.
  bool admits(const std::string& rule, const Op* root, const Graph& region) {
    constexpr int kChecksOfAnySize = 32;
    constexpr double kMostElements = 1 << 16;
    ValueMap<Spent>& spent = spent_.try_emplace(rule, root->manager()).first->second;
    const Value* read = root->num_operands() > 0 ? root->operand(0) : nullptr;
    if (!read || constant_of(read)) return true;
    Spent& so_far = spent[read];
    so_far.elements += random_elements_of(region);
    return ++so_far.checks <= kChecksOfAnySize || so_far.elements <= kMostElements;
  }

 private:
  struct Spent {
    int checks = 0;
    double elements = 0;
  };
  std::map<std::string, ValueMap<Spent>> spent_;
};

}  // namespace coco::internal

#endif  // COCO_IR_REWRITE_INTERNAL_CHECKING_CHECK_BUDGET_H_
