#include "coco/ir/lower/lower.h"

#include <algorithm>
#include <deque>
#include <functional>
#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "coco/core/located_status.h"
#include "coco/ir/graph/default_sizes.h"
#include "coco/ir/graph/known_values.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/graph/permutation.h"
#include "coco/ir/lower/internal/layout/lay_out.h"
#include "coco/ir/lower/internal/legalizer/obstacles.h"
#include "coco/ir/lower/internal/legalizer/router.h"
#include "coco/ir/ops/channels_last.h"
#include "coco/ir/ops/conversion.h"
#include "coco/ir/ops/internal/scales.h"
#include "coco/ir/ops/movement.h"
#include "coco/ir/ops/reshape.h"
#include "coco/ir/passes/passes.h"

namespace coco::lowering {
namespace {

// Layers come before the rest, so that an activation can still be fused into what a layer becomes.
// Until the last round, Transposes and Reshapes are let pass that may cancel with their neighbours.
enum class Round : uint8_t { kLayers, kAll, kLast };

bool is_glue(const Op* op) {
  return isa<Pad>(op) || (op->kind().has(kPure | kKeepsValues) && !is_layer(op));
}

bool transposes_channels(const Op* op) {
  if (!isa<Transpose>(op) || !op->operand(0)->type().has_rank()) return false;
  const Permutation order = *cast<Transpose>(op)->permutation();
  const Permutation to_last = Permutation::channels_last(order.rank());
  return order == to_last || order == to_last.inverse();
}

class Lowering {
 public:
  Lowering(absl::Span<const Target> targets, const LowerOptions& options,
           std::vector<Obstacle>& obstacles)
      : targets_(targets),
        options_(options.passes),
        budget_(options.max_unrolled_ops),
        obstacles_(obstacles) {
    options_.accepts = [this](const Op* op) { return !tidies_for_ || may_tidy_into(op); };
  }

  absl::StatusOr<PassReport> run(Graph& graph) {
    PassManager passes = builtin_passes();
    const auto add = [&](const char* name, std::vector<Rule> rules, auto step) {
      passes.add(
          {name,
           [this, step](Graph& own, PassContext& context) { return step(this, own, context); },
           std::move(rules)});
    };
    // A pass that has rules is checked a rule at a time, and others as a whole.
    std::vector<Rule> rules;
    for (const Target& target : targets_) {
      const std::vector<Rule>& own = tables_.emplace_back(target, budget_).all();
      rules.insert(rules.end(), own.begin(), own.end());
      rules.insert(rules.end(), target.fusions().begin(), target.fusions().end());
    }
    add("tidy", tidying_rules(), std::mem_fn(&Lowering::tidy));
    add("legalize", rules, std::mem_fn(&Lowering::legalize));
    add("channels-last", {}, std::mem_fn(&Lowering::lay_out));
    const bool lays_out =
        std::any_of(targets_.begin(), targets_.end(), std::mem_fn(&Target::prefers_channels_last));
    const char* settle = lays_out ? "channels-last,tidy" : "tidy";
    return passes.run(
        graph,
        absl::StrJoin(
            {"inline,dce", settle, "legalize", settle, "legalize", settle, "legalize,tidy"}, ","),
        options_);
  }

 private:
  // The first target that accepts the op, or else their number.
  size_t preference_of(const Op* op) const {
    const auto accepts = [&](const Target& target) { return target.accepts(op); };
    return std::find_if(targets_.begin(), targets_.end(), accepts) - targets_.begin();
  }

  // The ops in a block stay with the target of the op that holds them.
  std::optional<size_t> forced_target(const Op* op) const {
    const Op* holder = op;
    while (holder->parent()->parent()) holder = holder->parent()->parent();
    if (holder == op) return std::nullopt;
    return std::min(preference_of(holder), targets_.size() - 1);
  }

  bool may_cancel(const Op* op, const Target& target) const {
    return (isa<Reshape>(op) && target.may_accept(op->kind())) ||
           (target.prefers_channels_last() && transposes_channels(op));
  }

  // Tries a copy of the op alone in a graph, with constants that only have the right shapes.
  bool is_as_welcome_with_channels_last(const Op* op) const {
    Graph alone;
    Builder builder(alone);
    std::vector<Value*> operands;
    for (const Value* x : op->operands()) {
      Value*& moved = operands.emplace_back();
      if (!x) continue;
      const Type type(x->type().dtype(),
                      Permutation::channels_last(x->type().rank()).apply(x->type().shape()));
      const Tensor* tensor = constant_of(x);
      moved = tensor ? builder.constant(*tensor->reshape(*as_static(type.shape())))
                     : alone.add_input("", type);
    }
    const size_t preference =
        preference_of(builder.create(*with_channels_last(op->any_attributes()), operands));
    return preference < targets_.size() && preference <= preference_of(op) &&
           !op->parent()->parent();
  }

  absl::Status lay_out(Graph& graph, PassContext& context) {
    const bool is_first = round_ == Round::kLayers;
    if (!is_first && !has_changed_) return absl::OkStatus();
    // At first every op moves its channels, since it may be fused or lowered in that form.
    const auto moves_channels = [&](const Op* op) {
      return is_first || is_as_welcome_with_channels_last(op);
    };
    const auto allows = [&](const Op* op, const Op* twin) {
      return preference_of(twin) <= preference_of(op);
    };
    has_changed_ |= lowering::lay_out(graph, context, moves_channels, allows);
    return absl::OkStatus();
  }

  bool may_tidy_into(const Op* op) const {
    const Target& target = targets_[*tidies_for_];
    return target.accepts(op) ||
           (is_root_refused_ && isa<Reshape>(op) && target.may_accept(op->kind()));
  }

  absl::Status tidy(Graph& graph, PassContext& context) {
    const bool is_first = round_ == Round::kLayers;
    if (!std::exchange(has_changed_, false) && !is_first) return absl::OkStatus();
    bool needs_tidying = !is_first;
    if (is_first)
      walk(std::as_const(graph).body(),
           [&](const Op* op) { needs_tidying = needs_tidying || !targets_[0].accepts(op); });
    for (size_t index = 0; index < targets_.size(); ++index) {
      std::vector<Rule> rules = needs_tidying ? tidying_rules() : std::vector<Rule>();
      rules.insert(rules.end(), targets_[index].fusions().begin(), targets_[index].fusions().end());
      // No rule for one target may take an op from a better one.
      for (Rule& rule : rules) {
        rule.rewrite = [this, index, needs_tidying, rewrite = std::move(rule.rewrite)](
                           const Op* op, Rewriter& rewriter) {
          if (forced_target(op).value_or(index) != index || !rewrite(op, rewriter)) return false;
          has_changed_ |= !needs_tidying;  // A fusion may leave something to fold.
          const size_t preference = preference_of(op);
          is_root_refused_ = preference == targets_.size();
          return preference >= index || forced_target(op);
        };
      }
      tidies_for_ = index;
      COCO_RETURN_IF_ERROR(apply_rules(graph, rules, context));
      tidies_for_.reset();
    }
    return absl::OkStatus();
  }

  absl::Status legalize(Graph& graph, PassContext& context) {
    Router router(graph, context, budget_);
    COCO_RETURN_IF_ERROR(legalize_block(graph.body(), router));
    context.report().lossy_changes += std::exchange(unpinned_, 0);
    if (round_ != Round::kLast) round_ = round_ == Round::kLayers ? Round::kAll : Round::kLast;
    return absl::OkStatus();
  }

  absl::Status legalize_block(Block* block, Router& router) {
    std::vector<Handle<Op>> ops;
    for (Op* op : block->ops()) {
      if (!isa<Constant>(op)) ops.push_back(block->manager().handle(op));
    }
    for (const Handle<Op>& handle : ops) {
      Op* op = block->manager().get(handle);
      if (!op) continue;
      if (has_changed_) COCO_RETURN_IF_ERROR(router.retype(op));
      if ((round_ != Round::kLayers || is_layer(op)) && replace(op, router)) {
        has_changed_ = true;
        continue;
      }
      for (Block* inner : op->blocks()) COCO_RETURN_IF_ERROR(legalize_block(inner, router));
      if (has_changed_ && op->num_blocks() > 0) COCO_RETURN_IF_ERROR(router.retype(op));
    }
    if (has_changed_) merge_shared_weights(block);
    return absl::OkStatus();
  }

  // Says whether it has replaced the op. One that is accepted or hopeless stays.
  bool replace(Op* op, Router& router) {
    const bool is_last = round_ == Round::kLast;
    const std::optional<size_t> forced = forced_target(op);
    const auto is_accepted = [&] {
      return forced ? targets_[*forced].accepts(op) : preference_of(op) < targets_.size();
    };
    if (is_last && is_accepted()) return false;
    if (const std::string* pin =
            op->has_notes() ? find_metadata(op->metadata(), kPinnedKey) : nullptr) {
      if (!options_.allow_lossy && is_last) {
        obstacles_.push_back(
            {OpSummary::of(op),
             absl::StrCat(targets_[forced.value_or(targets_.size() - 1)].check(op).message(),
                          ", and it is pinned, since ", *pin,
                          "; --allow-lossy or allow_lossy lets it be lowered"),
             {}});
      }
      if (!options_.allow_lossy || is_accepted()) return false;
      erase_metadata(op, kPinnedKey);
      ++unpinned_;
    }
    Obstacle obstacle;
    for (size_t index = forced.value_or(0); index < (forced ? *forced + 1 : targets_.size());
         ++index) {
      const Target& target = targets_[index];
      // Work is worth moving to a better target even if a worse one must shuffle its operands.
      const bool allows_glue = is_layer(op) && op->num_blocks() == 0;
      const auto accepts = [&](const Op* made) {
        if (target.accepts(made) || (!is_last && may_cancel(made, target))) return true;
        if (forced || targets_.size() == 1 || (made->parent() != op->parent())) return false;
        const size_t preference = preference_of(made);
        return preference < index || (preference < targets_.size() &&
                                      (isa<Cast>(made) || (allows_glue && is_glue(made))));
      };
      if (target.accepts(op) || (!is_last && may_cancel(op, target))) return false;
      if (accepts(op)) continue;
      const size_t number =
          ((index * 2 + (allows_glue ? 1 : 0)) * 2 + (forced ? 1 : 0)) * 2 + (is_last ? 1 : 0);
      std::vector<std::string> tried;
      if (router.route(op, {number, accepts, target, tables_[index]}, is_last ? &tried : nullptr))
        return true;
      if (!is_last) continue;
      const std::string whose =
          targets_.size() > 1 ? absl::StrCat("for ", target.name(), ", ") : "";
      absl::StrAppend(&obstacle.refusal, obstacle.refusal.empty() ? "" : "; ", whose,
                      target.check(op).message());
      for (const std::string& attempt : tried) obstacle.tried.push_back(whose + attempt);
    }
    if (is_last) {
      obstacle.layer = OpSummary::of(op);
      obstacles_.push_back(std::move(obstacle));
    }
    return false;
  }

  absl::Span<const Target> targets_;
  PassOptions options_;
  UnrollBudget budget_;
  std::vector<Obstacle>& obstacles_;
  std::deque<RuleTable> tables_;  // One for each target.
  Round round_ = Round::kLayers;
  bool has_changed_ = false;  // Since the graph was last tidied.
  std::optional<size_t> tidies_for_;
  bool is_root_refused_ = false;
  size_t unpinned_ = 0;
};

}  // namespace
}  // namespace coco::lowering

namespace coco {

absl::StatusOr<std::unique_ptr<Graph>> lower(const Graph& graph, absl::Span<const Target> targets,
                                             const LowerOptions& options, LowerReport* report) {
  COCO_CHECK(!targets.empty(), "lower", "there is no target");
  LowerReport own;
  if (!report) report = &own;
  *report = {};
  COCO_RETURN_IF_ERROR(internal::verify_quantization_notes(graph));
  const auto attempt = [&](Graph& own_graph) {
    report->obstacles.clear();
    return lowering::Lowering(targets, options, report->obstacles).run(own_graph);
  };
  std::unique_ptr<Graph> copy = graph.clone();
  COCO_ASSIGN_OR_RETURN(report->passes, attempt(*copy));
  if (!report->obstacles.empty()) {
    copy = graph.clone();
    if (bind_default_sizes(*copy).value_or(false)) {
      COCO_ASSIGN_OR_RETURN(report->passes, attempt(*copy));
      report->passes.warnings.emplace_back("the open sizes are fixed at their defaults");
    }
  }
  if (!report->obstacles.empty()) {
    std::string text = lowering::describe_obstacles(report->obstacles, targets);
    const auto inputs = graph.body()->arguments();
    const auto is_open = [](const Value* x) {
      return x->type().is_tensor() && !x->type().is_static();
    };
    if (absl::StrContains(text, " fixed") && std::any_of(inputs.begin(), inputs.end(), is_open))
      text += "\n\nAn input has open sizes, which --dim, --input-shape or bind_symbols can fix.";
    return with_location(absl::FailedPreconditionError(text), report->obstacles[0].layer.location);
  }
  if (report->passes.integer_step_changes > 0)
    report->passes.warnings.emplace_back(
        "the target rounds quantised integers in its own way, so the result is not bit-exact");
  for (const Target& target : targets) COCO_RETURN_IF_ERROR(target.finalize(*copy));
  return copy;
}

}  // namespace coco
