// The general lowerings. Each makes some op from others, and the legaliser finds a way through
// them.
#ifndef COCO_IR_LOWER_INTERNAL_LOWERINGS_LOWERINGS_H_
#define COCO_IR_LOWER_INTERNAL_LOWERINGS_LOWERINGS_H_

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "coco/ir/rewrite/rewriter.h"
#include "coco/ir/rewrite/rule.h"

namespace coco::lowering {

// Bounds the ops of the rules that make some for each step, group or batch.
class UnrollBudget {
 public:
  explicit UnrollBudget(int64_t ops) : left_(ops), tries_left_(static_cast<double>(ops) * kTries) {}

  // Declines if there is no room.
  bool spend(const Dim& ops, Rewriter& rewriter) {
    if (!ops.is_static() || ops.value() > left_ || static_cast<double>(ops.value()) > tries_left_)
      return rewriter.decline("it would make more ops than max_unrolled_ops has room for");
    left_ -= ops.value();
    tries_left_ -= static_cast<double>(ops.value());
    return true;
  }
  int64_t left() const { return left_; }
  // For ops that have been undone. They still count among those that may be tried.
  void restore(int64_t left) { left_ = left; }

 private:
  static constexpr double kTries = 32;

  int64_t left_;
  double tries_left_;
};

// The budget must outlive the rules.
std::vector<Rule> activation_rules();
std::vector<Rule> arithmetic_rules();
std::vector<Rule> attention_rules();
std::vector<Rule> dequantizing_rules();
std::vector<Rule> convolution_rules(UnrollBudget& budget);
std::vector<Rule> movement_rules();
std::vector<Rule> normalization_rules(UnrollBudget& budget);
std::vector<Rule> pool_rules();
std::vector<Rule> product_rules(UnrollBudget& budget);
std::vector<Rule> rank_rules();
std::vector<Rule> unrolling_rules(UnrollBudget& budget);
std::vector<Rule> window_rules();
Rule conversion_rule(DType from, DType to);

// A rule that takes the budget as a third argument.
template <class T>
Rule budgeted_rule(std::string name, Contract contract, UnrollBudget& budget,
                   bool (*rewrite)(const T*, Rewriter&, UnrollBudget&)) {
  return Rule::of<T>(std::move(name), contract,
                     [rewrite, &budget](const T* op, Rewriter& rewriter) {
                       return rewrite(op, rewriter, budget);
                     });
}

// `rule`, for the ops of those types alone.
template <class... Types>
Rule only_for(Rule rule) {
  rule.roots = {&kind_of<Types>()...};
  return rule;
}

}  // namespace coco::lowering

#endif  // COCO_IR_LOWER_INTERNAL_LOWERINGS_LOWERINGS_H_
