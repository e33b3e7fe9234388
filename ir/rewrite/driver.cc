#include "coco/ir/rewrite/driver.h"

#include <algorithm>
#include <bitset>
#include <chrono>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_join.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/refine.h"
#include "coco/ir/rewrite/transaction.h"

namespace coco {
namespace {

using internal::Access;

bool is_for(const Rule& rule, const OpKind& kind) {
  return rule.roots.empty() ||
         std::find(rule.roots.begin(), rule.roots.end(), &kind) != rule.roots.end();
}

// Sweeps the graph in order, so that an op is tried after those that it reads. What a rewrite
// makes, or makes possible further up, goes on a worklist that is emptied at once. A sweep that
// changes nothing shows the fixed point.
class Driver {
 public:
  Driver(Graph& graph, absl::Span<const Rule> rules, PassContext& context)
      : graph_(graph),
        ops_(graph.manager()),
        context_(context),
        rules_(rules),
        transaction_(graph, context) {
    for (const Rule& rule : rules) {
      if (rule.roots.empty()) kinds_with_rules_.set();
      for (const OpKind* kind : rule.roots) kinds_with_rules_.set(bit_of(*kind));
    }
  }

  absl::Status run() {
    do {
      has_changed_ = false;
      transaction_.forget_revelations();
      COCO_RETURN_IF_ERROR(sweep(graph_.body()));
    } while (has_changed_);
    return absl::OkStatus();
  }

 private:
  static constexpr size_t kWidestRevisited = 16;

  struct Candidate {
    const Rule* rule;
    Tally* tally;
  };

  // Most ops have no rule, and one bit says so. Kinds may share a bit.
  static constexpr size_t kKindBits = 256;
  static size_t bit_of(const OpKind& kind) {
    return reinterpret_cast<uintptr_t>(&kind) * 0x9E3779B97F4A7C15 >> 56;
  }
  bool may_have_rules(const Op* op) const { return kinds_with_rules_[bit_of(op->kind())]; }

  absl::Status sweep(Block* block) {
    for (Op* op : block->ops()) {
      if (op->num_blocks() > 0) {
        COCO_ASSIGN_OR_RETURN(const bool is_left, sweep_inside(op));
        if (!is_left) continue;
      }
      if (transaction_.has_revealed() && !has_settled_type(op)) COCO_RETURN_IF_ERROR(retype(op));
      if (may_have_rules(op)) COCO_RETURN_IF_ERROR(settle(op));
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
    return status.ok() ? status : internal::error_at(op, status);
  }

  absl::Status visit(Op* op) {
    const int generation = generation_of(op);
    const size_t size = ops_.size();
    for (const Candidate& candidate : candidates_for(op->kind())) {
      if (!transaction_.allows(*candidate.rule)) continue;
      COCO_ASSIGN_OR_RETURN(const bool is_replaced, attempt(candidate, op));
      // A rewrite that leaves fewer ops is progress, however often it is done.
      if (is_replaced) return follow_up(*candidate.rule, generation + (ops_.size() < size ? 0 : 1));
    }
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
      if (op && may_have_rules(op) && op->num_operands() <= kWidestRevisited)
        worklist_.push_back(handle);
    }
    const std::vector<Handle<Op>>& created = transaction_.created();
    for (auto handle = created.rbegin(); handle != created.rend(); ++handle) {
      const Op* op = ops_.get(*handle);
      if (!op) continue;
      if (generation == kMaxRewriteGenerations) {
        return internal::error_at(op, error("it has been rewritten ", generation,
                                            " times over by rules that undo or repeat each other: ",
                                            absl::StrJoin(suspects_, ", ")));
      }
      generation_of(op) = static_cast<uint8_t>(generation);
      if (may_have_rules(op)) worklist_.push_back(*handle);
    }
    return absl::OkStatus();
  }

  uint8_t& generation_of(const Op* op) {
    if (Access::id(op) >= generations_.size()) generations_.resize(2 * Access::op_ids(ops_));
    return generations_[Access::id(op)];
  }

  const std::vector<Candidate>& candidates_for(const OpKind& kind) {
    if (&kind == last_kind_) return *last_candidates_;
    const auto [entry, is_new] = candidates_.try_emplace(&kind);
    for (size_t i = 0; is_new && i < rules_.size(); ++i) {
      if (is_for(rules_[i], kind))
        entry->second.push_back({&rules_[i], &context_.tally(rules_[i].name)});
    }
    last_kind_ = &kind;
    return *(last_candidates_ = &entry->second);
  }

  Graph& graph_;
  OpManager& ops_;
  PassContext& context_;
  absl::Span<const Rule> rules_;
  internal::Transaction transaction_;
  internal::SignatureCache signatures_;
  absl::flat_hash_map<const OpKind*, std::vector<Candidate>> candidates_;
  const OpKind* last_kind_ = nullptr;  // The entry of candidates_ that was used last.
  const std::vector<Candidate>* last_candidates_ = nullptr;
  std::bitset<kKindBits> kinds_with_rules_;
  std::vector<Handle<Op>> worklist_;
  std::vector<uint8_t> generations_;  // By op id: how many rewrites led to it.
  std::vector<absl::string_view> suspects_;
  bool has_changed_ = false;
};

}  // namespace

absl::Status apply_rules(Graph& graph, absl::Span<const Rule> rules, PassContext& context) {
  return Driver(graph, rules, context).run();
}

absl::StatusOr<bool> apply_rule(Graph& graph, const Rule& rule, Op* op, PassContext& context) {
  internal::Transaction transaction(graph, context);
  if (!is_for(rule, op->kind()) || !transaction.allows(rule)) return false;
  return transaction.attempt(rule, op, context.tally(rule.name));
}

std::string explain(Graph& graph, const Rule& rule, Op* op, const PassOptions& options) {
  PassContext context(options);
  internal::Transaction transaction(graph, context);
  if (!is_for(rule, op->kind()))
    return absl::StrCat("the rule is not for ", op->kind().short_name());
  return transaction.allows(rule) ? transaction.explain(rule, op)
                                  : "the rule is lossy, and those are not allowed";
}

}  // namespace coco
