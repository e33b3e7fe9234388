#include "coco/ir/rewrite/driver.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/internal/inference/refinement.h"
#include "coco/ir/rewrite/internal/applying/transaction.h"

namespace coco {
namespace {

using internal::Access;
using internal::is_for;

void check_root(const char* call, const Graph& graph, const Op* op) {
  COCO_CHECK(op && Access::owner(op) == &graph.manager() && op->parent(), call,
             "the op is null, destroyed, detached, or of another graph");
}

// Sweeps the graph in order, so that an op is tried after those that it reads. What a rewrite
// makes, or makes possible further up, goes on a worklist that is emptied at once. A sweep that
// changes nothing, or leaves no op that has a rule, shows the fixed point.
class Driver {
 public:
  Driver(Graph& graph, absl::Span<const Rule> rules, PassContext& context)
      : graph_(graph),
        ops_(graph.manager()),
        context_(context),
        rules_(rules),
        transaction_(graph, context) {}

  absl::Status run() {
    do {
      has_changed_ = has_left_roots_ = false;
      transaction_.forget_revelations();
      COCO_RETURN_IF_ERROR(sweep(graph_.body()));
    } while (has_changed_ && has_left_roots_);
    return absl::OkStatus();
  }

 private:
  static constexpr size_t kWidestRevisited = 16;

  struct Candidate {
    const Rule* rule;
    Tally* tally;
  };

  using Candidates = std::vector<Candidate>;

  // Most ops have no rule, and a small cache of recent kinds says so.
  struct RecentKind {
    const OpKind* kind;
    const Candidates* candidates;  // Null if there are none.
  };
  const Candidates* candidates_for(const Op* op) {
    const OpKind* kind = &op->kind();
    RecentKind& recent =
        recent_kinds_[reinterpret_cast<uintptr_t>(kind) * 0x9E3779B97F4A7C15 >> 56];
    if (ABSL_PREDICT_FALSE(recent.kind != kind)) recent = {kind, find_candidates(*kind)};
    return recent.candidates;
  }
  bool has_rules(const Op* op) { return candidates_for(op) != nullptr; }

  absl::Status sweep(Block* block) {
    for (Op* op : block->ops()) {
      if (op->num_blocks() > 0) {
        COCO_ASSIGN_OR_RETURN(const bool is_left, sweep_inside(op));
        if (!is_left) continue;
      }
      if (transaction_.has_revealed() && !has_settled_type(op)) COCO_RETURN_IF_ERROR(retype(op));
      if (has_rules(op)) COCO_RETURN_IF_ERROR(settle(op));
    }
    return absl::OkStatus();
  }

  // Says whether the op is still there.
  absl::StatusOr<bool> sweep_inside(Op* op) {
    const Handle<Op> handle = ops_.handle(op);
    // First from the outside: a branch that is never taken need not suit the types known now.
    COCO_RETURN_IF_ERROR(settle(op));
    for (size_t i = 0; ops_.get(handle) && i < op->num_blocks(); ++i)
      COCO_RETURN_IF_ERROR(sweep(op->block(i)));
    return ops_.get(handle) != nullptr;
  }

  absl::Status settle(Op* op) {
    COCO_RETURN_IF_ERROR(visit(op));
    while (!worklist_.empty()) {
      Op* next = ops_.get(worklist_.back());
      worklist_.pop_back();
      if (next) COCO_RETURN_IF_ERROR(visit(next));
    }
    return absl::OkStatus();
  }

  bool has_settled_type(const Op* op) const {
    const internal::InternedType* type = signatures_.find(op);
    return type && type == Access::type(op->result());
  }

  absl::Status retype(Op* op) {
    const absl::Status status = internal::refine_types(op, signatures_);
    return status.ok() ? status : error_at(op, status);
  }

  absl::Status visit(Op* op) {
    const Candidates* candidates = candidates_for(op);
    if (!candidates) return absl::OkStatus();
    const int generation = generation_of(op);
    const size_t size = ops_.size();
    for (const Candidate& candidate : *candidates) {
      if (!transaction_.allows(*candidate.rule)) continue;
      COCO_ASSIGN_OR_RETURN(const bool is_replaced, attempt(candidate, op));
      // A rewrite that leaves fewer ops is progress, however often it is done.
      if (is_replaced) return follow_up(*candidate.rule, generation + (ops_.size() < size ? 0 : 1));
    }
    has_left_roots_ = true;
    return absl::OkStatus();
  }

  absl::StatusOr<bool> attempt(const Candidate& candidate, Op* op) {
    if (!context_.options().time_rules)
      return transaction_.attempt(*candidate.rule, op, *candidate.tally);
    const auto start = std::chrono::steady_clock::now();
    absl::StatusOr<bool> result = transaction_.attempt(*candidate.rule, op, *candidate.tally);
    candidate.tally->seconds +=
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return result;
  }

  absl::Status follow_up(const Rule& rule, int generation) {
    has_changed_ = true;
    const bool is_suspect = generation > kMaxRewriteGenerations / 2;
    if (is_suspect && std::find(suspects_.begin(), suspects_.end(), rule.name) == suspects_.end()) {
      suspects_.emplace_back(rule.name);
    }
    for (const Handle<Op>& handle : transaction_.affected()) {
      // A wide op waits for the next sweep, or it would be read once for each of its operands.
      const Op* op = ops_.get(handle);
      if (op && has_rules(op) && op->num_operands() <= kWidestRevisited)
        worklist_.push_back(handle);
    }
    const std::vector<Handle<Op>>& created = transaction_.created();
    for (auto handle = created.rbegin(); handle != created.rend(); ++handle) {
      const Op* op = ops_.get(*handle);
      if (!op) continue;
      if (generation == kMaxRewriteGenerations) {
        return error_at(op, error("it has been rewritten ", generation,
                                  " times over by rules that undo or repeat each other: ",
                                  absl::StrJoin(suspects_, ", ")));
      }
      generation_of(op) = static_cast<uint8_t>(generation);
      if (has_rules(op)) worklist_.push_back(*handle);
      has_left_roots_ |= op->num_blocks() > 0;  // This sweep will not look inside it.
    }
    return absl::OkStatus();
  }

  uint8_t& generation_of(const Op* op) {
    if (Access::id(op) >= generations_.size()) generations_.resize(2 * Access::op_ids(ops_));
    return generations_[Access::id(op)];
  }

  [[gnu::noinline]] const Candidates* find_candidates(const OpKind& kind) {
    const auto [entry, is_new] = candidates_.try_emplace(kind.identity());
    for (size_t i = 0; is_new && i < rules_.size(); ++i) {
      const Rule& rule = rules_[i];
      if (!is_for(rule, kind) || context_.leaves_out(rule.name, rule.contract)) continue;
      entry->second.push_back({&rule, &context_.tally(rule.name)});
      if (rule.contract == Contract::kLossy && !context_.options().allow_lossy)
        context_.warn("the rule " + rule.name +
                      " is left out, since it is lossy; --allow-lossy or allow_lossy lets it run");
    }
    return entry->second.empty() ? nullptr : &entry->second;
  }

  Graph& graph_;
  OpManager& ops_;
  PassContext& context_;
  absl::Span<const Rule> rules_;
  internal::Transaction transaction_;
  internal::SignatureCache signatures_;
  std::map<uint64_t, Candidates> candidates_;  // By the identity of a kind.
  std::array<RecentKind, 256> recent_kinds_{};
  std::vector<Handle<Op>> worklist_;
  std::vector<uint8_t> generations_;  // By op id: how many rewrites led to it.
  std::vector<absl::string_view> suspects_;
  bool has_changed_ = false;
  bool has_left_roots_ = false;
};

}  // namespace

absl::Status apply_rules(Graph& graph, absl::Span<const Rule> rules, PassContext& context) {
  return Driver(graph, rules, context).run();
}

absl::StatusOr<bool> apply_rule(Graph& graph, const Rule& rule, Op* op, PassContext& context) {
  check_root("apply_rule", graph, op);
  internal::Transaction transaction(graph, context);
  if (!is_for(rule, op->kind()) || !transaction.allows(rule) ||
      context.leaves_out(rule.name, rule.contract))
    return false;
  return transaction.attempt(rule, op, context.tally(rule.name));
}

std::string explain(Graph& graph, const Rule& rule, Op* op, const PassOptions& options) {
  check_root("explain", graph, op);
  PassContext context(options);
  internal::Transaction transaction(graph, context);
  if (!is_for(rule, op->kind()))
    return absl::StrCat("the rule is not for ", op->kind().short_name());
  if (context.leaves_out(rule.name, rule.contract)) return "the rule is skipped, or is not exact";
  return transaction.allows(rule) ? transaction.explain(rule, op)
                                  : "the rule is lossy, and those are not allowed";
}

}  // namespace coco
