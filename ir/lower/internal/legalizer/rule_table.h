// The rules that the legaliser may use for one target.
#ifndef COCO_IR_LOWER_INTERNAL_LEGALIZER_RULE_TABLE_H_
#define COCO_IR_LOWER_INTERNAL_LEGALIZER_RULE_TABLE_H_

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "coco/ir/lower/internal/lowerings/lowerings.h"
#include "coco/ir/lower/target.h"
#include "coco/ir/rewrite/context.h"

namespace coco::lowering {

// Built-in rules that only ever leave less: they fold constants, and drop what changes nothing.
std::vector<Rule> reducing_rules();
// Those, and the rules that join what lowering one op at a time leaves side by side.
std::vector<Rule> tidying_rules();

class RuleTable {
 public:
  struct Entry {
    const Rule* rule;
    bool is_worth_reporting;
  };

  RuleTable(const Target& target, UnrollBudget& budget);

  const std::vector<Rule>& all() const { return rules_; }

  // Those that may run on that kind, in order: the reducing rules, the target's own, a composite's
  // definition, and the general lowerings.
  absl::Span<const Entry> rules_for(const OpKind& kind, const PassContext& context);

 private:
  const Target& target_;
  std::vector<Rule> rules_;
  size_t reducing_;
  size_t first_of_ranks_;
  size_t end_of_ranks_;
  absl::flat_hash_map<uint64_t, std::vector<Entry>> by_kind_;
};

}  // namespace coco::lowering

#endif  // COCO_IR_LOWER_INTERNAL_LEGALIZER_RULE_TABLE_H_
