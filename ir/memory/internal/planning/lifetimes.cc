#include "coco/ir/memory/internal/planning/lifetimes.h"

#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/reads.h"
#include "coco/ir/graph/side_table.h"
#include "coco/ir/memory/internal/callees.h"
#include "coco/ir/memory/internal/packing/sections.h"
#include "coco/ir/memory/internal/type_sizes.h"

namespace coco::memory {
namespace {

class LifetimeAnalysis {
 public:
  LifetimeAnalysis(const Graph& graph, const MemoryRules& rules, const SymbolTable* symbols)
      : graph_(graph), rules_(rules), callees_(symbols), sizes_(graph) {}

  absl::StatusOr<Lifetimes> run() && {
    Scope scope(graph_);
    COCO_RETURN_IF_ERROR(add_block(graph_.body(), scope, 0));
    for (const Value* input : graph_.body()->arguments()) {
      if (rules_.keeps_inputs) keep(input, scope);
    }
    return std::move(found_);
  }

 private:
  using Scope = ValueMap<size_t>;  // The storages of one graph's values.

  int64_t now() const { return static_cast<int64_t>(found_.steps.size()) - 1; }
  std::optional<int64_t> fixed_offset(const Value* value) const {
    return rules_.fixed_offset ? rules_.fixed_offset(value) : std::nullopt;
  }

  size_t add_storage(const Value* value, int64_t bytes, int64_t alignment) {
    found_.storages.push_back(
        {value, {align_up(bytes, rules_.alignment), now(), now() + 1, alignment}});
    return found_.storages.size() - 1;
  }

  absl::Status assign(const Value* value, size_t storage, Scope& scope) {
    found_.values.emplace_back(value, scope[value] = storage);
    const std::optional<int64_t> offset = fixed_offset(value);
    BufferRequest& buffer = found_.storages[storage].buffer;
    if (offset && (*offset < 0 || *offset >= kMaxBytes || *offset % buffer.alignment != 0))
      return error(describe(value), " is fixed at ", *offset, ", expected a multiple of ",
                   buffer.alignment, " from 0 up to 2^62");
    if (offset) buffer.fixed_offset = offset;
    return absl::OkStatus();
  }

  absl::Status define(const Value* value, Scope& scope) {
    COCO_ASSIGN_OR_RETURN(const int64_t bytes, sizes_.bytes_of(value));
    return assign(value, add_storage(value, bytes, alignment_of(value, rules_)), scope);
  }

  // Null for an absent operand, and for a constant.
  Storage* storage_of(const Value* value, const Scope& scope) {
    const size_t* index = value ? scope.find(value) : nullptr;
    return index ? &found_.storages[*index] : nullptr;
  }
  void read(const Value* value, const Scope& scope) {
    if (Storage* storage = storage_of(value, scope)) storage->buffer.end = now() + 1;
  }
  void keep(const Value* value, const Scope& scope) {
    read(value, scope);
    Storage* storage = storage_of(value, scope);
    if (storage && storage->value->block() == found_.steps.back().block) storage->is_kept = true;
  }

  absl::Status add_block(const Block* block, Scope& scope, int depth) {
    found_.steps.push_back({Step::Kind::kBlockStart, block->parent(), block});
    for (const Value* argument : block->arguments()) COCO_RETURN_IF_ERROR(define(argument, scope));
    COCO_RETURN_IF_ERROR(add_ops(block, scope, depth));
    found_.steps.push_back({Step::Kind::kBlockEnd, block->parent(), block});
    for (const Value* output : block->outputs()) keep(output, scope);
    return absl::OkStatus();
  }

  absl::Status add_ops(const Block* block, Scope& scope, int depth) {
    for (const Op* op : block->ops()) {
      if (isa<Constant>(op)) continue;
      COCO_ASSIGN_OR_RETURN(const Graph* callee, callees_.enter(op, depth));
      COCO_RETURN_IF_ERROR(callee ? add_call(op, *callee, scope, depth) : add_op(op, scope, depth));
    }
    return absl::OkStatus();
  }

  bool may_share(const Op* op, const Value* operand, const Scope& scope) {
    const Storage* storage = storage_of(operand, scope);
    return storage && op->num_results() == 1 && op->num_blocks() == 0 &&
           !storage->buffer.fixed_offset && !fixed_offset(op->result()) &&
           sizes_.are_congruent(operand, op->result());
  }

  absl::Status add_op(const Op* op, Scope& scope, int depth) {
    Step& step = found_.steps.emplace_back(Step{Step::Kind::kOp, op});
    for (const Value* operand : op->operands()) read(operand, scope);
    const int64_t scratch_bytes = rules_.scratch_bytes ? rules_.scratch_bytes(op) : 0;
    COCO_CHECK(scratch_bytes >= 0, "MemoryRules::scratch_bytes", "it gave a negative size");
    if (scratch_bytes >= kMaxBytes) return error_at(op, error("its scratch is 2^62 bytes or more"));
    if (scratch_bytes > 0) step.scratch = add_storage(nullptr, scratch_bytes, rules_.alignment);

    if (rules_.is_view && op->num_operands() > 0 && may_share(op, op->operand(0), scope) &&
        rules_.is_view(op))
      return assign(op->result(), scope.at(op->operand(0)), scope);
    step.result = found_.storages.size();
    for (const Value* result : op->results()) COCO_RETURN_IF_ERROR(define(result, scope));
    for (const Value* operand : op->operands()) {
      if (may_share(op, operand, scope)) step.overwritable.push_back(scope.at(operand));
    }
    if (!step.overwritable.empty() && !(rules_.runs_in_place && rules_.runs_in_place(op)))
      step.overwritable.clear();
    if (op->num_blocks() == 0) return absl::OkStatus();

    // A block may run again, or not at all, so it frees nothing that is not its own.
    const std::optional<size_t> scratch = step.scratch;
    for (const Block* block : op->blocks())
      COCO_RETURN_IF_ERROR(add_block(block, scope, depth + 1));
    for (const Value* value : values_read_by(op)) read(value, scope);
    for (const Value* result : op->results()) read(result, scope);
    if (scratch) found_.storages[*scratch].buffer.end = now() + 1;
    return absl::OkStatus();
  }

  absl::Status add_call(const Op* call, const Graph& callee, Scope& outer, int depth) {
    const auto pass = [&](const Value* from, const Scope& source, const Value* to, Scope& target) {
      const size_t* storage = source.find(from);
      if (!storage) return absl::OkStatus();
      if (sizes_.type_of(from) == sizes_.type_of(to)) return assign(to, *storage, target);
      return error_at(call, error("it passes ", from->type().to_string(), " as ",
                                  to->type().to_string(), "; inline_calls works out such sizes"));
    };
    Scope inner(callee);
    for (const Value* input : callee.body()->arguments())
      COCO_RETURN_IF_ERROR(pass(call->operand(input->index()), outer, input, inner));
    COCO_RETURN_IF_ERROR(add_ops(callee.body(), inner, depth + 1));
    for (const Value* result : call->results()) {
      COCO_RETURN_IF_ERROR(pass(callee.output(result->index()), inner, result, outer));
      if (!outer.contains(result))
        return error_at(
            call, error("its callee gives a constant, which has no place; use inline_calls first"));
    }
    return absl::OkStatus();
  }

  const Graph& graph_;
  const MemoryRules& rules_;
  Callees callees_;
  const TypeSizes sizes_;
  Lifetimes found_;
};

}  // namespace

absl::StatusOr<Lifetimes> Lifetimes::of(const Graph& graph, const MemoryRules& rules,
                                        const SymbolTable* symbols) {
  check_rules(rules);
  COCO_ASSIGN_OR_RETURN(Lifetimes found, LifetimeAnalysis(graph, rules, symbols).run());
  int64_t room = kMaxBytes;
  for (const Storage& storage : found.storages) {
    room -= storage.buffer.size;
    if (room <= 0) return error("the tensors add up to 2^62 bytes or more");
  }
  return found;
}

}  // namespace coco::memory
