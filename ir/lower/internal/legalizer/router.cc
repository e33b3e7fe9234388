#include "coco/ir/lower/internal/legalizer/router.h"

#include <algorithm>
#include <utility>

#include "absl/hash/hash.h"
#include "coco/ir/compare/op_summary.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/interfaces.h"
#include "coco/ir/graph/internal/inference/refinement.h"
#include "coco/ir/graph/layout_notes.h"
#include "coco/ir/graph/permutation.h"
#include "coco/ir/ops/movement.h"

namespace coco::lowering {
namespace {

constexpr int kMaxDepth = 12;
constexpr int kMaxFailures = 20'000;  // For one op of the graph.
constexpr int kEveryDepth = kMaxDepth + 1;

// What most rules and limits see of an op. A collision, or a rule that sees more, costs at most a
// route.
uint64_t signature_of(const Op* op, size_t goal) {
  constexpr size_t kMostHashedBytes = 128;
  uint64_t hash = absl::HashOf(goal, op->kind().identity(), op->any_attributes().hash());
  for (const Value* operand : op->operands()) {
    const Tensor* tensor = constant_of(operand);
    const bool is_parameter = tensor && !kFloatTypes.contains(tensor->dtype()) &&
                              tensor->bytes().size() <= kMostHashedBytes;
    hash = absl::HashOf(hash, operand ? operand->type().hash() : 0, tensor != nullptr,
                        is_parameter ? tensor->hash() : 0);
  }
  for (const Block* block : op->blocks())
    walk(block, [&](const Op* inner) { hash = absl::HashOf(hash, inner->kind().identity()); });
  return hash;
}

bool reads_only_constants(const Op* op) {
  const auto is_constant = [](const Value* value) { return !value || constant_of(value); };
  return op->num_operands() > 0 &&
         std::all_of(op->operands().begin(), op->operands().end(), is_constant);
}

// A route may end in a Transpose that later cancels with its neighbour. What it read is then the
// last of the layer, and is compared with it.
void note_layouts(const Op* root, Op* replacements) {
  for (const Value* result : root->results()) {
    Permutation layout = noted_layout(result);
    Value* value = replacements->operand(result->index());
    while (value && isa<Transpose>(value->producer()) && value->type().has_rank() &&
           value->type().rank() == layout.rank()) {
      layout = layout.then(cast<Transpose>(value->producer())->permutation()->inverse());
      value = value->producer()->operand(0);
      if (!value->producer() || value->has_notes() || value->producer()->has_notes()) break;
      note_layout(value, layout);
    }
  }
}

}  // namespace

bool is_layer(const Op* op) {
  return op->num_blocks() > 0 || Weights::is_declared_by(op->kind()) ||
         SlidingWindow::is_declared_by(op->kind()) ||
         (Work::is_declared_by(op->kind()) && !op->kind().has(kElementwise));
}

Router::Router(Graph& graph, PassContext& context, UnrollBudget& budget)
    : graph_(graph), context_(context), budget_(budget) {
  folding_rules_.push_back(
      Rule::of("fold-constants", Contract::kExact,
               [this](const Op* op, Rewriter& rewriter) { return weights_.fold(op, rewriter); }));
  for (Rule& rule : reducing_rules()) {
    if (rule.name == "fold-constants") folding_rules_.push_back(std::move(rule));
  }
}

absl::Status Router::retype(Op* op) { return error_at(op, internal::refine_types(op, types_)); }

bool Router::route(Op* op, const Goal& goal, std::vector<std::string>* tried) {
  goal_ = &goal;
  explains_ = tried != nullptr;
  failures_.clear();
  weights_.begin_route(op);
  // Checks take long, so they are spent on a route that is known to arrive. The hints lead to it.
  is_rehearsal_ = context_.options().check;
  bool is_done = take(op);
  if (is_done && std::exchange(is_rehearsal_, false)) is_done = take(op);

  for (const Step& step : steps_) {
    Tally& tally = context_.tally(step.rule->name);
    ++tally.changes;
    tally.checked += step.is_checked ? 1 : 0;
    if (step.rule->contract == Contract::kLossy) ++context_.report().lossy_changes;
    if (step.rule->contract == Contract::kIntegerSteps) ++context_.report().integer_step_changes;
  }
  steps_.clear();
  for (size_t i = 0; tried && !is_done && i < failures_.size(); ++i) {
    if (!failures_[i].second.empty())
      tried->push_back(absl::StrCat(failures_[i].first->name, ": ", failures_[i].second));
  }
  if (tried && !is_done && failures_left_ <= 0) tried->emplace_back("too many routes, and gave up");
  return is_done;
}

bool Router::take(Op* op) {
  failures_left_ = kMaxFailures;
  hopeless_.clear();
  hopeless_in_order_.clear();
  return search(op, kMaxDepth) == Outcome::kDone;
}

Router::Outcome Router::search(Op* op, int depth) {
  if (depth == 0) return Outcome::kTooDeep;
  const uint64_t signature = signature_of(op, goal_->number);
  if (std::find(path_.begin(), path_.end(), signature) != path_.end()) return Outcome::kFailed;
  const size_t hopeless_before = hopeless_in_order_.size();
  path_.push_back(signature);
  const Outcome outcome = deepen(op, signature, depth);
  path_.pop_back();
  // What failed only for leading back to this op would now arrive.
  for (; outcome == Outcome::kDone && hopeless_in_order_.size() > hopeless_before;
       hopeless_in_order_.pop_back())
    hopeless_.erase(hopeless_in_order_.back());
  return outcome;
}

Router::Outcome Router::deepen(Op* op, uint64_t signature, int depth) {
  const auto known = hopeless_.find(signature);
  const int searched = known == hopeless_.end() ? 0 : known->second;
  if (searched >= depth) return searched == kEveryDepth ? Outcome::kFailed : Outcome::kTooDeep;
  if (const auto hint = hints_.find(signature);
      hint != hints_.end() && attempt(RuleTable::Entry(hint->second), op, depth) == Outcome::kDone)
    return Outcome::kDone;

  const absl::Span<const RuleTable::Entry> all = goal_->rules.rules_for(op->kind(), context_);
  std::vector<RuleTable::Entry> open(all.begin(), all.end());
  for (int limit = searched + 1; limit <= depth && !open.empty(); ++limit) {
    size_t still_open = 0;
    for (const RuleTable::Entry entry : open) {
      const Outcome outcome = attempt(entry, op, limit);
      if (outcome == Outcome::kTooDeep) open[still_open++] = entry;
      if (outcome != Outcome::kDone) continue;
      hints_.insert_or_assign(signature, entry);
      return outcome;
    }
    open.resize(still_open);
  }
  hopeless_[signature] = open.empty() ? kEveryDepth : depth;
  hopeless_in_order_.push_back(signature);
  return open.empty() ? Outcome::kFailed : Outcome::kTooDeep;
}

internal::Transaction& Router::transaction_at(size_t depth) {
  while (transactions_.size() <= depth) transactions_.emplace_back(graph_, context_);
  return transactions_[depth];
}

Router::Outcome Router::attempt(const RuleTable::Entry& entry, Op* op, int depth) {
  const Rule& rule = *entry.rule;
  const bool is_root = path_.size() == 1;
  if (failures_left_ <= 0) return Outcome::kFailed;
  internal::Transaction& own = transaction_at(path_.size() - 1);
  // Such a rule is tried only for the report, which names it if it would apply.
  const bool lacks_leave = rule.contract == Contract::kLossy && !context_.options().allow_lossy;
  if (lacks_leave && !is_explaining_root()) return Outcome::kFailed;
  if (!lacks_leave && !own.allows(rule)) {
    note_failure(entry, "a check has found it to change the numbers");
    return Outcome::kFailed;
  }

  const size_t steps_before = steps_.size();
  const int64_t budget_before = budget_.left();
  Tally tally;
  const absl::StatusOr<bool> is_open =
      own.open(rule, op, is_explaining_root(), context_.options().check && !is_rehearsal_, tally);
  Outcome outcome = Outcome::kFailed;
  if (!is_open.ok()) {
    context_.warn(absl::StrCat("the rule ", rule.name,
                               " failed and was undone: ", is_open.status().message()));
    note_failure(entry, absl::StrCat("it fails: ", is_open.status().message()));
  } else if (!*is_open) {
    note_failure(entry, own.reason());
  } else if (lacks_leave) {
    own.close(/*commits=*/false);
    note_failure(entry, "it is lossy, and needs --allow-lossy or allow_lossy");
  } else {
    steps_.push_back({&rule, tally.checked > 0});
    const bool is_idle = is_explaining_root() && is_beside_the_point(own, op);
    outcome = lower_new_ops(op->parent(), own.opening(), own.closing(), depth - 1);
    const bool commits = outcome == Outcome::kDone && !(is_root && is_rehearsal_);
    if (commits && is_root && op->has_notes()) note_layouts(op, own.closing());
    own.close(commits);
    if (commits) return outcome;
    if (outcome != Outcome::kDone) note_failure(entry, is_idle ? "" : blocker_);
    --failures_left_;
  }
  steps_.resize(steps_before);
  budget_.restore(budget_before);
  return outcome;
}

Router::Outcome Router::lower_new_ops(Block* block, Op* before, const Op* end, int depth) {
  OpManager& ops = graph_.manager();
  std::vector<Handle<Op>> made;
  for (Op* op = before ? before->next() : block->front(); op != end; op = op->next()) {
    if (!isa<Constant>(op)) made.push_back(ops.handle(op));
  }
  // The layers come first, since they are the likeliest to fail, and say the most if they do.
  for (const bool takes_layers : {true, false}) {
    for (const Handle<Op>& handle : made) {
      Op* op = ops.get(handle);
      if (!op) continue;
      if (const absl::Status typed = retype(op); !typed.ok()) {
        if (is_explaining_root()) blocker_ = std::string(typed.message());
        return Outcome::kFailed;
      }
      if (fold(op) || is_layer(op) != takes_layers) continue;
      if (const Outcome outcome = lower_new_op(op, depth); outcome != Outcome::kDone)
        return outcome;
    }
  }
  return Outcome::kDone;
}

Router::Outcome Router::lower_new_op(Op* op, int depth) {
  Outcome outcome = Outcome::kDone;
  if (goal_->accepts(op)) {
    for (size_t i = 0; outcome == Outcome::kDone && i < op->num_blocks(); ++i)
      outcome = lower_new_ops(op->block(i), nullptr, nullptr, depth);
    return outcome;
  }
  outcome = search(op, depth);
  if (outcome != Outcome::kDone && is_explaining_root())
    blocker_ = absl::StrCat("it needs ", OpSummary::of(op).kind, ", but ",
                            goal_->target.check(op).message());
  return outcome;
}

// Whether a new op is like `root`, and is refused for the same reason.
bool Router::is_beside_the_point(const internal::Transaction& open, const Op* root) const {
  const absl::Status refusal = goal_->target.check(root);
  for (const Op* op = open.opening(); op != open.closing(); op = op->next()) {
    if (op->kind() == root->kind() && goal_->target.check(op) == refusal) return true;
  }
  return false;
}

bool Router::fold(Op* op) {
  if (!op->kind().has(kPure) || !reads_only_constants(op)) return false;
  internal::Transaction& inner = transaction_at(path_.size());
  Tally uncounted;
  return std::any_of(folding_rules_.begin(), folding_rules_.end(), [&](const Rule& rule) {
    if (!inner.open(rule, op, /*explains=*/false, /*checks=*/false, uncounted).value_or(false))
      return false;
    inner.close(/*commits=*/true);
    return true;
  });
}

void Router::note_failure(const RuleTable::Entry& entry, std::string reason) {
  if (!is_explaining_root() || !entry.is_worth_reporting) return;
  const auto earlier = std::find_if(failures_.begin(), failures_.end(), [&](const auto& failure) {
    return failure.first == entry.rule;
  });
  (earlier == failures_.end() ? failures_.emplace_back() : *earlier) = {entry.rule,
                                                                        std::move(reason)};
}

}  // namespace coco::lowering
