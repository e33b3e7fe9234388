#ifndef COCO_IR_REWRITE_INTERNAL_APPLYING_TRANSACTION_H_
#define COCO_IR_REWRITE_INTERNAL_APPLYING_TRANSACTION_H_

#include <string>
#include <vector>

#include "coco/ir/rewrite/internal/checking/check_budget.h"
#include "coco/ir/rewrite/internal/checking/checker.h"
#include "coco/ir/rewrite/rewriter.h"

namespace coco::internal {

// Whether the rule is tried on ops of that kind.
bool is_for(const Rule& rule, const OpKind& kind);

// Tries one rule on one op at a time: runs it, guards and checks what it proposes, and then commits
// all of it or none.
class Transaction {
 public:
  Transaction(Graph& graph, PassContext& context)
      : graph_(graph), context_(context), rewriter_(graph, context) {}
  // Undoes a rule that has thrown.
  ~Transaction() { roll_back(); }

  // Whether the rule may run at all: not lossy unasked, and not found out by a check.
  bool allows(const Rule& rule) const {
    return (rule.contract != Contract::kLossy || context_.options().allow_lossy) &&
           (context_.report().mismatches.empty() || !is_found_out(rule));
  }

  // Says whether `root` was replaced. Fails, naming the rule, if it proposed something invalid.
  absl::StatusOr<bool> attempt(const Rule& rule, Op* root, Tally& tally);
  // Why attempt() would not replace `root`, or "". It changes nothing.
  std::string explain(const Rule& rule, Op* root);

  // attempt() in steps, for a caller that rewrites the new ops further before it decides. open()
  // gives whether the rule has proposed something, and otherwise reason() may say why not. The rule
  // may give results in other element types, and is then held to the narrowest one's tolerance.
  absl::StatusOr<bool> open(const Rule& rule, Op* root, bool explains, bool checks, Tally& tally);
  const std::string& reason() const { return rewriter_.reason_; }
  // Until close(), the new ops lie between these two. Other transactions may replace them.
  Op* opening() const { return opening_; }
  Op* closing() const { return closing_; }
  void close(bool commits);

  // After a replacement, until the next call: the new ops, and the older ones that may match now
  // because they have become a value's only user.
  const std::vector<Handle<Op>>& created() const { return created_; }
  const std::vector<Handle<Op>>& affected() const { return affected_; }

  // Whether a replacement may have told type rules something new, as when a shape became a
  // constant. Until one has, no op needs to be inferred again.
  bool has_revealed() const { return has_revealed_; }
  void forget_revelations() { has_revealed_ = false; }

 private:
  bool is_found_out(const Rule& rule) const;
  bool propose(const Rule& rule, Op* root);
  bool proposes_swap() const;
  absl::Status guard();
  bool is_new(const Value* value) const;
  void copy_rescaled_outputs();
  bool may_read(const Value* value);
  bool crosses_boundary() const;
  bool is_accepted();
  bool meets_conditions();
  bool passes_check(const Rule& rule, Tally& tally, Leeway leeway = {});
  void convert_replacements();
  void commit();
  void commit_swap();
  void redirect(Value* result, Value* replacement);
  void erase_with_producers(Op* op);
  void roll_back();

  Graph& graph_;
  PassContext& context_;
  Rewriter rewriter_;
  CheckBudget check_budget_;
  std::vector<Handle<Op>> created_;
  std::vector<Handle<Op>> affected_;
  std::vector<Handle<Op>> producers_;
  Op* opening_ = nullptr;
  Op* closing_ = nullptr;
  bool has_revealed_ = false;
  // Whether a result in the proposal that guard() saw last gets another type, or has notes.
  bool changes_results_ = false;
};

}  // namespace coco::internal

#endif  // COCO_IR_REWRITE_INTERNAL_APPLYING_TRANSACTION_H_
