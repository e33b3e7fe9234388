#include "coco/ir/script/internal/emitting/loop_types.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/internal/inference/refinement.h"
#include "coco/ir/ops/control_flow.h"
#include "coco/ir/script/internal/emitting/form.h"

namespace coco::internal::script {
namespace {

// Guesses that a Loop keeps its first types, and widens the guess until the body bears it out.
class Induction {
 public:
  explicit Induction(Budget& budget) : budget_(budget) {}

  absl::Status infer_from(Op* first) {
    for (Op* op = first; op; op = op->next()) {
      budget_.charge(op);
      do {
        if (isa<Loop>(op)) guess(op);
        for (Block* block : op->blocks()) COCO_RETURN_IF_ERROR(infer_from(block->front()));
      } while (isa<Loop>(op) && !confirm(op));
      // What an earlier guess gave must not survive, but what was known before any must.
      for (Value* result : op->results()) result->set_type(original(result));
      if (const absl::Status status = refine_types(op, cache_); !status.ok())
        return error_at(op, status);
    }
    return absl::OkStatus();
  }

 private:
  Type original(const Value* value) {
    return originals_.try_emplace(value, value->type()).first->second;
  }

  Type widened(const Value* argument, const Type& a, const Type& b) {
    const std::optional<Type> both = budget_.is_spent() ? std::nullopt : join_types(a, b);
    return both ? refine(original(argument), *both) : original(argument);
  }

  void guess(Op* loop) {
    for (size_t i = Loop::kFirstCarried; i < loop->num_operands(); ++i) {
      Value* argument = loop->block(0)->argument(i);
      const Type& first = loop->operand(i)->type();
      const auto known = widest_.find(argument);
      argument->set_type(widened(argument, first, known == widest_.end() ? first : known->second));
    }
  }

  bool confirm(Op* loop) {
    bool holds = true;
    Block* body = loop->block(0);
    for (size_t i = Loop::kFirstCarried; i < loop->num_operands(); ++i) {
      const Value* argument = body->argument(i);
      Type wider = widened(argument, argument->type(), body->output(i - 1)->type());
      holds &= wider == argument->type();
      widest_[argument] = std::move(wider);
    }
    return holds;
  }

  Budget& budget_;
  SignatureCache cache_;
  absl::flat_hash_map<const Value*, Type> originals_;
  // Kept from one attempt at an outer loop to the next, so that nesting does not multiply them.
  absl::flat_hash_map<const Value*, Type> widest_;
};

}  // namespace

bool is_untyped_loop(const Op* op) {
  if (!isa<Loop>(op)) return false;
  const auto arguments = op->block(0)->arguments();
  return std::any_of(arguments.begin(), arguments.end(),
                     [](const Value* argument) { return !argument->type().has_rank(); });
}

absl::Status narrow_loop_types(Op* first, Budget& budget) {
  return Induction(budget).infer_from(first);
}

}  // namespace coco::internal::script
