// Finding and taking a route: a tree of rules that leads from one op to accepted ones.
#ifndef COCO_IR_LOWER_INTERNAL_LEGALIZER_ROUTER_H_
#define COCO_IR_LOWER_INTERNAL_LEGALIZER_ROUTER_H_

#include <cstdint>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "coco/ir/graph/inference.h"
#include "coco/ir/lower/internal/legalizer/rule_table.h"
#include "coco/ir/lower/internal/legalizer/weight_folding.h"
#include "coco/ir/rewrite/internal/applying/transaction.h"

namespace coco::lowering {

// Whether it has weights, a window, blocks or much work.
bool is_layer(const Op* op);

struct Goal {
  // Goals with the same number accept the same ops.
  size_t number;
  absl::FunctionRef<bool(const Op*)> accepts;
  const Target& target;  // It says why an op is refused.
  RuleTable& rules;
};

// A rule's ops stand in the graph, uncommitted, while they are lowered in turn. If one cannot be,
// they are all undone. The search deepens step by step, so it takes a route of the least depth. It
// never enters an op like one that it is already inside, and its depth and steps are bounded.
class Router {
 public:
  Router(Graph& graph, PassContext& context, UnrollBudget& budget);

  // Replaces `op`, or else changes nothing, and adds what it tried to `tried` unless that is null.
  bool route(Op* op, const Goal& goal, std::vector<std::string>* tried);

  // Infers an op's types again, since its operands may have come to say more.
  absl::Status retype(Op* op);

 private:
  enum class Outcome : uint8_t { kDone, kFailed, kTooDeep };
  struct Step {
    const Rule* rule;
    bool is_checked;
  };

  bool take(Op* op);
  Outcome search(Op* op, int depth);
  Outcome deepen(Op* op, uint64_t signature, int depth);
  Outcome attempt(const RuleTable::Entry& entry, Op* op, int depth);
  // The ops after `before`, or from the first, up to `end`, or to the last.
  Outcome lower_new_ops(Block* block, Op* before, const Op* end, int depth);
  Outcome lower_new_op(Op* op, int depth);
  bool fold(Op* op);
  internal::Transaction& transaction_at(size_t depth);
  bool is_explaining_root() const { return explains_ && path_.size() == 1; }
  bool is_beside_the_point(const internal::Transaction& open, const Op* root) const;
  void note_failure(const RuleTable::Entry& entry, std::string reason);

  Graph& graph_;
  PassContext& context_;
  UnrollBudget& budget_;
  WeightFolder weights_;
  std::vector<Rule> folding_rules_;
  internal::SignatureCache types_;
  std::deque<internal::Transaction> transactions_;  // One for each depth.
  // By signature, the rule that worked last time. It spares the search for a layer that repeats.
  absl::flat_hash_map<uint64_t, RuleTable::Entry> hints_;

  // Of the present call to route():
  const Goal* goal_ = nullptr;
  bool is_rehearsal_ = false;  // Nothing is checked, or kept.
  int failures_left_ = 0;
  std::vector<uint64_t> path_;  // The signatures of the ops that the search is inside.
  // By signature, the depth within which there is no route.
  absl::flat_hash_map<uint64_t, int> hopeless_;
  std::vector<uint64_t> hopeless_in_order_;
  std::vector<Step> steps_;
  bool explains_ = false;

  std::vector<std::pair<const Rule*, std::string>> failures_;
  std::string blocker_;  // Why the last of the root's new ops could not be lowered.
};

}  // namespace coco::lowering

#endif  // COCO_IR_LOWER_INTERNAL_LEGALIZER_ROUTER_H_
