#include "coco/ir/rewrite/internal/applying/transaction.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "coco/core/located_status.h"
#include "coco/ir/compare/tolerance.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/internal/inference/refinement.h"
#include "coco/ir/graph/internal/structure/access.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/ops/conversion.h"
#include "coco/ir/ops/internal/scales.h"
#include "coco/ir/ops/quantization_notes.h"
#include "coco/ir/ops/reshape.h"
#include "coco/ir/rewrite/internal/applying/inheritance.h"
#include "coco/ir/rewrite/internal/checking/checker.h"
#include "coco/ir/rewrite/internal/checking/region.h"

namespace coco::internal {
namespace {

constexpr char kHidden[] = ", which is not defined before the op that is replaced";

// Inference may spell one size in two ways, so only a certain difference counts.
bool may_replace(const Type& old_type, const Type& type) {
  if (!old_type.has_rank() || !type.has_rank()) return agree(old_type, type);
  return agree(Type::unranked(old_type.dtype()), type) &&
         std::equal(old_type.shape().begin(), old_type.shape().end(), type.shape().begin(),
                    type.shape().end(),
                    [](const Dim& a, const Dim& b) { return !never_equal(a, b); });
}

// Whether the type of `value` lacks an element type, a rank or a fixed size that `result` has, and
// a user of `result` needs. Other ops keep the types that they have.
bool is_too_vague_for(const Value* result, const Value* value) {
  const auto fixed_part = [](const Type& type) {
    return type.substitute([](absl::string_view) { return Dim(); });
  };
  const Type known = fixed_part(value->type());
  const auto needs_type = [](const Use* use) {
    return !use->user() || use->user()->num_blocks() > 0;
  };
  return refine(known, fixed_part(result->type())) != known &&
         std::any_of(result->uses().begin(), result->uses().end(), needs_type);
}

// Whether `value` is computed whenever `root` is, so that what holds of one's type holds of both.
bool runs_with(const Value* value, const Op* root) {
  return value->producer() && value->producer()->parent() == root->parent();
}

bool is_view_of(const Op* op, const Value* value) {
  return op->kind().has(kView) && op->num_operands() > 0 && op->operand(0) == value;
}

// Type rules see an operand's type, whether it is a constant, and the arithmetic behind integers.
bool looks_the_same(const Value* old_value, const Value* value) {
  return Access::type(value) == Access::type(old_value) &&
         kFloatTypes.contains(value->type().dtype()) && !isa<Constant>(value->producer());
}

// Its constants may have come from the very kernel that they were compared with.
bool is_folding(const Proposal& proposal) {
  const auto is_constant = [](const Value* value) { return !value || constant_of(value); };
  const auto operands = proposal.root->operands();
  return std::all_of(operands.begin(), operands.end(), is_constant) &&
         std::all_of(proposal.replacements.begin(), proposal.replacements.end(), is_constant);
}

// In place: a temporary is stored by fields and loaded whole, which stalls the processor.
inline void push_handle(std::vector<Handle<Op>>& handles, const OpManager& ops, Op* op) {
  handles.emplace_back();
  handles.back() = ops.handle(op);
}

// Marks an end of an open transaction's ops, and follows its replacements as they are replaced.
struct Bookmark : OpOf<Bookmark> {
  static constexpr char kName[] = "coco.Bookmark";
  static constexpr char kOperands[] = "values?...";
  static constexpr int kResults = 0;
  static constexpr Traits kTraits = kAnyOperandType;
};

DType narrowest_float_of(absl::Span<Op* const> ops) {
  DType narrowest = DType::kUnknown;
  for (const Op* op : ops) {
    for (const Value* result : op->results()) {
      const DType dtype = result->type().dtype();
      if (rounding_tolerance(dtype) > rounding_tolerance(narrowest)) narrowest = dtype;
    }
  }
  return narrowest;
}

}  // namespace

bool is_for(const Rule& rule, const OpKind& kind) {
  COCO_CHECK(rule.rewrite, "Rule", rule.name + " has no function");
  const auto is_kind = [&](const OpKind* root) {
    COCO_CHECK(root, "Rule", rule.name + " has a null root");
    return *root == kind;
  };
  return (rule.roots.empty() || std::any_of(rule.roots.begin(), rule.roots.end(), is_kind)) &&
         (!rule.admits || rule.admits(kind));
}

bool Transaction::is_found_out(const Rule& rule) const {
  const std::vector<Mismatch>& mismatches = context_.report().mismatches;
  return std::any_of(mismatches.begin(), mismatches.end(),
                     [&](const Mismatch& m) { return m.rule == rule.name; });
}

inline bool Transaction::propose(const Rule& rule, Op* root) {
  rewriter_.root_ = root;
  rewriter_.seen_.clear();
  rewriter_.replacements_.clear();
  rewriter_.weight_growth_ = 0;
  return rule.rewrite(root, rewriter_);
}

inline void Transaction::redirect(Value* result, Value* replacement) {
  has_revealed_ = has_revealed_ || !looks_the_same(result, replacement);
  if (rewriter_.sizes_) rewriter_.sizes_->replace(result, replacement);
  result->replace_all_uses_with(replacement);
}

// The commonest rewrite: one new op reads just what the root reads, and gives its result in the
// same type. No guard can fail, no producer gains or loses a user, and the notes only change hands.
inline bool Transaction::proposes_swap() const {
  if (rewriter_.created_.size() != 1 || rewriter_.replacements_.size() != 1 ||
      !rewriter_.seen_.empty())
    return false;
  const Op* root = rewriter_.root_;
  const Op* heir = rewriter_.created_[0];
  if (!Access::is_plain(heir) || !Access::is_compact(root) || !root->parent() ||
      !root->has_uses() || rewriter_.replacements_[0] != heir->result() ||
      heir->num_operands() != root->num_operands()) {
    return false;
  }
  for (size_t i = 0; i < root->num_operands(); ++i) {
    if (Access::inline_operand(heir, i) != Access::inline_operand(root, i)) return false;
  }
  return Access::type(heir->result()) == Access::type(root->result()) &&
         rewriter_.builder_.status().ok();
}

inline void Transaction::commit_swap() {
  Op* root = rewriter_.root_;
  Op* heir = rewriter_.created_[0];
  rewriter_.created_.clear();
  affected_.clear();
  created_.clear();
  push_handle(created_, graph_.manager(), heir);
  if (!Access::is_plain(root)) {
    std::swap(Access::edit_ticket(root), Access::edit_ticket(heir));
    std::swap(Access::edit_ticket(root->result()), Access::edit_ticket(heir->result()));
  }
  redirect(root->result(), heir->result());
  graph_.manager().erase(root);
}

absl::StatusOr<bool> Transaction::attempt(const Rule& rule, Op* root, Tally& tally) {
  const bool is_proposed = propose(rule, root);
  if (!is_proposed && rewriter_.created_.empty()) return false;

  const bool is_swap = is_proposed && proposes_swap();
  changes_results_ = false;
  const absl::Status status = is_proposed && !is_swap ? guard() : absl::OkStatus();
  if (is_proposed && status.ok() && is_accepted() &&
      (!context_.options().check || passes_check(rule, tally))) {
    is_swap ? commit_swap() : commit();
    ++tally.changes;
    context_.report().weight_growth += rewriter_.weight_growth_;
    if (rule.contract == Contract::kLossy) ++context_.report().lossy_changes;
    if (rule.contract == Contract::kIntegerSteps) ++context_.report().integer_step_changes;
    return true;
  }
  roll_back();
  if (status.ok()) return false;
  return error_at(
      root, with_context(status, absl::StrCat("the rule ", rule.name, " failed and was undone")));
}

std::string Transaction::explain(const Rule& rule, Op* root) {
  rewriter_.is_explaining_ = true;
  rewriter_.reason_ = "the rule gave no reason";
  rewriter_.reason_depth_ = 0;
  const bool is_proposed = propose(rule, root);
  const absl::Status status = is_proposed ? guard() : absl::OkStatus();
  if (!status.ok()) rewriter_.reason_ = absl::StrCat("the rule fails: ", status.message());
  std::string reason = is_proposed && status.ok() && is_accepted() ? "" : rewriter_.reason_;
  roll_back();
  rewriter_.is_explaining_ = false;
  return reason;
}

absl::StatusOr<bool> Transaction::open(const Rule& rule, Op* root, bool explains, bool checks,
                                       Tally& tally) {
  rewriter_.is_explaining_ = explains;
  rewriter_.reason_.clear();
  rewriter_.reason_depth_ = 0;
  const bool is_proposed = propose(rule, root);
  if (is_proposed) convert_replacements();
  const absl::Status status = is_proposed ? guard() : absl::OkStatus();
  if (!is_proposed || !status.ok() || !is_accepted() ||
      (checks &&
       !passes_check(rule, tally,
                     {narrowest_float_of(rewriter_.created_), !context_.options().exact}))) {
    roll_back();
    return status.ok() ? absl::StatusOr<bool>(false) : status;
  }

  OpManager& ops = graph_.manager();
  for (size_t i = 0; i < root->num_results(); ++i) {
    if (!root->result(i)->has_uses()) rewriter_.replacements_[i] = nullptr;
  }
  opening_ = ops.create<Bookmark>();
  closing_ = ops.create<Bookmark>(Rewriter::unconst(rewriter_.replacements_));
  std::vector<Op*>& made = rewriter_.created_;
  root->parent()->insert_before(made.empty() ? root : made.front(), opening_);
  root->parent()->insert_before(root, closing_);
  for (; !made.empty(); made.pop_back()) {
    if (!made.back()->has_uses() && is_free_of_effects(made.back())) ops.erase(made.back());
  }
  return true;
}

void Transaction::close(bool commits) {
  for (Op* op = opening_->next(); op != closing_; op = op->next()) rewriter_.created_.push_back(op);
  rewriter_.replacements_.assign(closing_->operands().begin(), closing_->operands().end());
  for (Op* bookmark : {opening_, closing_}) graph_.manager().erase(bookmark);
  if (commits) return commit();
  roll_back();
}

void Transaction::convert_replacements() {
  const Op* root = rewriter_.root_;
  for (size_t i = 0; i < std::min(root->num_results(), rewriter_.replacements_.size()); ++i) {
    const Value*& value = rewriter_.replacements_[i];
    const DType wanted = root->result(i)->type().dtype();
    if (!value || Access::owner(value) != &graph_.manager() || wanted == DType::kUnknown) continue;
    if (value->type().dtype() != wanted && value->type().dtype() != DType::kUnknown)
      value = rewriter_.apply<Cast>({value}, {wanted});
  }
}

inline bool Transaction::may_read(const Value* value) {
  const Op* root = rewriter_.root_;
  const std::vector<Op*>& made = rewriter_.created_;
  return (!made.empty() && value->producer() == made.back()) ||
         (root->num_operands() > 0 && value == root->operand(0)) || rewriter_.is_visible(value);
}

absl::Status Transaction::guard() {
  if (!rewriter_.builder_.status().ok()) return rewriter_.builder_.status();
  changes_results_ = false;
  const Op* root = rewriter_.root_;
  COCO_CHECK(root->parent(), "Rule", "it changed the graph other than through its Rewriter");
  const auto& replacements = rewriter_.replacements_;
  if (replacements.size() != root->num_results()) {
    return error("it gave ", count_of(replacements.size(), "replacement"), ", expected ",
                 root->num_results());
  }
  for (size_t i = 0; i < replacements.size(); ++i) {
    const Value* result = root->result(i);
    const Value* value = replacements[i];
    if (!value && !result->has_uses()) continue;
    if (!value || Access::owner(value) != &graph_.manager() || value->producer() == root) {
      return error("it gave no other value of the graph for result ", i);
    }
    if (!may_read(value)) return error("it gave ", describe(value), " for result ", i, kHidden);
    changes_results_ |= result->has_notes();
    if (Access::type(value) == Access::type(result)) continue;
    changes_results_ = true;
    if (!may_replace(result->type(), value->type())) {
      return error("it gave ", value->type().to_string(), " for result ", i, ", expected ",
                   result->type().to_string());
    }
  }
  for (const Op* op : rewriter_.created_) {
    for (const Value* operand : op->operands()) {
      if (!operand || may_read(operand)) continue;
      if (operand->producer() == root) return error(describe(op), " reads the op that it replaces");
      return error(describe(op), " reads ", describe(operand), kHidden);
    }
  }
  if (changes_results_) copy_rescaled_outputs();
  return absl::OkStatus();
}

inline bool Transaction::is_new(const Value* value) const {
  const std::vector<Op*>& made = rewriter_.created_;
  const Op* producer = value->producer();
  return !made.empty() &&
         (made.back() == producer || std::find(made.begin(), made.end(), producer) != made.end());
}

// As keep_output_quantization does, but in the proposal, so that the copy must be accepted too.
void Transaction::copy_rescaled_outputs() {
  auto& values = rewriter_.replacements_;
  for (const Value* result : rewriter_.root_->results()) {
    const Value*& value = values[result->index()];
    if (!value || is_view_of(rewriter_.root_, value) || !changes_output_quantization(result, value))
      continue;
    const bool may_take_note = is_new(value) && !noted_quantization(value) &&
                               std::count(values.begin(), values.end(), value) == 1;
    if (!may_take_note) value = rewriter_.apply<Identity>({value});
  }
}

// The Rewriter shows no op across a boundary. This finds a rule that has reached one by itself: it
// reads a value from beyond the ops that it was shown, in place of what such an op gave.
bool Transaction::crosses_boundary() const {
  const Op* root = rewriter_.root_;
  const auto is_across = [&](const Value* value) {
    const Op* op = value->producer();
    return op && !isa<Constant>(op) &&
           !metadata_agrees(Access::metadata(op), Access::metadata(root),
                            context_.options().boundary_keys);
  };
  absl::flat_hash_set<const Value*> shown(root->operands().begin(), root->operands().end());
  for (const Op* op : rewriter_.seen_) shown.insert(op->operands().begin(), op->operands().end());
  absl::flat_hash_set<const Value*> read(rewriter_.replacements_.begin(),
                                         rewriter_.replacements_.end());
  const absl::flat_hash_set<const Op*> made(rewriter_.created_.begin(), rewriter_.created_.end());
  const auto is_beyond = [&](const Value* value) {
    return value && !shown.contains(value) && !made.contains(value->producer()) &&
           !isa<Constant>(value->producer());
  };
  if (std::any_of(read.begin(), read.end(),
                  [&](const Value* value) { return is_beyond(value) && is_across(value); }))
    return true;
  for (const Op* op : made) read.insert(op->operands().begin(), op->operands().end());
  const auto is_bypassed = [&](const Value* value) {
    return value && !read.contains(value) && is_across(value);
  };
  return std::any_of(read.begin(), read.end(), is_beyond) &&
         std::any_of(shown.begin(), shown.end(), is_bypassed);
}

inline bool Transaction::is_accepted() {
  const PassOptions& options = context_.options();
  const bool may_be_refused = options.accepts || !options.boundary_keys.empty() ||
                              changes_results_ || rewriter_.root_->has_notes() ||
                              !rewriter_.seen_.empty();
  return !may_be_refused || meets_conditions();
}

bool Transaction::meets_conditions() {
  if (!context_.options().boundary_keys.empty() && crosses_boundary()) {
    rewriter_.reason_ = "it would merge ops across a boundary";
    return false;
  }
  const auto is_pinned = [&](const Op* op) {
    const std::string* why = find_metadata(Access::metadata(op), kPinnedKey);
    if (why)
      rewriter_.reason_ = absl::StrCat("the ", op->kind().short_name(), " is pinned: ", *why);
    return why != nullptr;
  };
  const std::vector<const Op*>& seen = rewriter_.seen_;
  if (is_pinned(rewriter_.root_) || std::any_of(seen.begin(), seen.end(), is_pinned)) return false;
  for (const Value* result : rewriter_.root_->results()) {
    const Value* value = rewriter_.replacements_[result->index()];
    if (!value) continue;
    // An Identity would only take the root's place.
    if (is_view_of(rewriter_.root_, value) && changes_output_quantization(result, value)) {
      rewriter_.reason_ = "it would change the scale of an output";
      return false;
    }
    if (Access::type(value) != Access::type(result) && !runs_with(value, rewriter_.root_) &&
        is_too_vague_for(result, value)) {
      rewriter_.reason_ = "too little is known of the replacement's type";
      return false;
    }
  }
  const auto& accepts = context_.options().accepts;
  if (!accepts) return true;
  for (const Op* op : rewriter_.created_) {
    if (accepts(op)) continue;
    rewriter_.reason_ =
        absl::StrCat("the target does not accept the new ", op->kind().short_name());
    return false;
  }
  return true;
}

bool Transaction::passes_check(const Rule& rule, Tally& tally, Leeway leeway) {
  const PassOptions& options = context_.options();
  const Proposal proposal{
      rewriter_.root_, rewriter_.seen_, rewriter_.created_, rewriter_.replacements_,
      rewriter_.sizes_asked_at_ == rewriter_.root_ ? &*rewriter_.sizes_ : nullptr};
  std::shared_ptr<Graph> region = options.backend ? extract_region(proposal) : nullptr;
  if (region && !check_budget_.admits(rule.name, proposal.root, *region)) region = nullptr;
  leeway.steps = rule.max_integer_steps;
  Verdict verdict = check(region, rule.contract, options, leeway);
  if (options.after_check) options.after_check(rule.name);
  if (verdict.kind == Verdict::kAgrees && !is_folding(proposal)) ++tally.checked;
  if (verdict.kind != Verdict::kDiffers) return true;

  std::string message =
      absl::StrCat("the rule ", rule.name, " changes the numbers of ", describe(proposal.root));
  // The fault may be in what one of those declares.
  for (size_t i = 0; i < std::min<size_t>(proposal.seen.size(), 4); ++i)
    absl::StrAppend(&message, i == 0 ? ", which follows " : " and ", describe(proposal.seen[i]));
  absl::StrAppend(&message, ": ", verdict.difference);
  rewriter_.reason_ = "it changes the numbers: " + verdict.difference;
  context_.report().mismatches.push_back({rule.name,
                                          {fused_location(proposal.root, proposal.seen), message},
                                          std::move(verdict.reproducer)});
  return false;
}

void Transaction::commit() {
  Op* root = rewriter_.root_;
  OpManager& ops = graph_.manager();
  const std::vector<Op*>& made = rewriter_.created_;
  std::unique_ptr<Inheritance> inheritance;
  if (!made.empty() && (root->has_notes() || !rewriter_.seen_.empty()))
    inheritance = std::make_unique<Inheritance>(root, rewriter_.seen_, rewriter_.replacements_);
  created_.clear();
  for (Op* op : made) push_handle(created_, ops, op);

  for (Value* result : root->results()) {
    auto* value = const_cast<Value*>(rewriter_.replacements_[result->index()]);
    if (!value) continue;
    if (Access::type(value) != Access::type(result) && runs_with(value, root))
      value->set_type(refine(value->type(), result->type()));
    if (result->has_notes()) {
      if (is_new(value)) inherit_notes(value, result);
      keep_output_quantization(result, value);
    }
    redirect(result, value);
  }

  rewriter_.created_.clear();
  affected_.clear();
  erase_with_producers(root);
  for (auto handle = created_.rbegin(); handle != created_.rend(); ++handle) {
    Op* op = ops.get(*handle);
    if (op && !op->has_uses() && is_free_of_effects(op)) erase_with_producers(op);
  }
  if (inheritance) inheritance->hand_to(created_, ops, context_.options().boundary_keys);
}

// Erases `op`, which is unused, and each producer that is then unused and free of effects.
void Transaction::erase_with_producers(Op* op) {
  OpManager& ops = graph_.manager();
  const auto note = [&](Value* value) {
    if (Op* producer = value ? value->producer() : nullptr) push_handle(producers_, ops, producer);
  };
  while (op) {
    for (Value* value : op->operands()) note(value);
    for (Block* block : op->blocks()) {
      for (Value* value : block->outputs()) note(value);
      walk(block, [&](Op* inner) {
        for (Value* value : inner->operands()) note(value);
      });
    }
    ops.erase(op);
    for (op = nullptr; !op && !producers_.empty(); producers_.pop_back()) {
      Op* producer = ops.get(producers_.back());
      if (!producer || producer->num_results() == 0) continue;
      if (producer->result()->has_one_use()) {
        const Use* only = *std::as_const(*producer).result()->uses().begin();
        if (only->user()) push_handle(affected_, ops, const_cast<Op*>(only->user()));
      } else if (!producer->has_uses() && is_free_of_effects(producer)) {
        op = producer;
      }
    }
  }
}

void Transaction::roll_back() {
  for (; !rewriter_.created_.empty(); rewriter_.created_.pop_back())
    graph_.manager().erase(rewriter_.created_.back());
  if (!rewriter_.builder_.status().ok()) rewriter_.builder_ = Builder(graph_);
}

}  // namespace coco::internal
