// Runs a plan on names in place of numbers: a write evicts whatever it overlaps, and a read must
// find its value still there. So it needs no lifetimes, and shares none of the planner's reasoning.
#include <array>
#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "coco/core/status.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/reads.h"
#include "coco/ir/memory/internal/callees.h"
#include "coco/ir/memory/internal/type_sizes.h"
#include "coco/ir/memory/plan.h"

namespace coco {
namespace memory {
namespace {

class PlanChecker {
 public:
  PlanChecker(const Graph& graph, const MemoryPlan& plan, const PlanOptions& options)
      : graph_(graph),
        plan_(plan),
        rules_(options.rules),
        callees_(options.symbols),
        sizes_(graph) {}

  absl::Status run() && {
    Held held(graph_);
    COCO_RETURN_IF_ERROR(run_block(graph_.body(), held, 0));
    return rules_.keeps_inputs ? read_all(graph_.body()->arguments(), held) : absl::OkStatus();
  }

 private:
  // What one write has put in the arena: a value, or else the scratch of `op`.
  struct Contents {
    std::string name() const { return value ? describe(value) : "the scratch of " + describe(op); }

    const Value* value;
    const Op* op;
    int64_t offset;
    int64_t size;
    std::optional<size_t> evicted_by{};
  };
  using Held = ValueMap<size_t>;  // The contents that each value of one graph stands for.

  absl::StatusOr<size_t> write(Contents made, int64_t alignment) {
    const int64_t padding = -made.size & (rules_.alignment - 1);
    if (made.offset < 0 || made.offset > plan_.arena_bytes ||
        made.size > plan_.arena_bytes - made.offset - padding || made.offset % alignment != 0)
      return error(made.name(), " is at ", made.offset, ", expected a multiple of ", alignment,
                   " with room for ", made.size, " bytes", padding > 0 ? ", rounded up," : "",
                   " in the arena's ", plan_.arena_bytes);
    const size_t index = contents_.size();
    contents_.push_back(made);
    if (made.size == 0) return index;
    const auto above = arena_.lower_bound(made.offset + made.size);
    while (above != arena_.begin()) {
      Contents& old = contents_[std::prev(above)->second];
      if (old.offset + old.size <= made.offset) break;
      old.evicted_by = index;
      arena_.erase(std::prev(above));
    }
    arena_.emplace_hint(above, made.offset, index);
    return index;
  }

  std::optional<int64_t> fixed_offset(const Value* value) const {
    return rules_.fixed_offset ? rules_.fixed_offset(value) : std::nullopt;
  }

  absl::StatusOr<int64_t> offset_of(const Value* value) const {
    const Placement* placement = plan_.find(value);
    if (!placement) return error(describe(value), " has no place in the plan");
    const std::optional<int64_t> fixed = fixed_offset(value);
    if (fixed && placement->offset != *fixed)
      return error(describe(value), " is at ", placement->offset, ", expected ", *fixed);
    return placement->offset;
  }

  absl::Status write(const Value* value, Held& held) {
    COCO_ASSIGN_OR_RETURN(const int64_t offset, offset_of(value));
    COCO_ASSIGN_OR_RETURN(const int64_t size, sizes_.bytes_of(value));
    COCO_ASSIGN_OR_RETURN(held[value],
                          write({value, nullptr, offset, size}, alignment_of(value, rules_)));
    return absl::OkStatus();
  }

  absl::Status check_whole(size_t index) const {
    const Contents& own = contents_[index];
    if (!own.evicted_by) return absl::OkStatus();
    return error(contents_[*own.evicted_by].name(), " overwrites ", own.name(),
                 ", which is still needed");
  }

  template <class Values>
  absl::Status read_all(const Values& values, const Held& held) const {
    for (const Value* value : values) {
      const size_t* index = value ? held.find(value) : nullptr;  // A constant has none.
      if (index) COCO_RETURN_IF_ERROR(check_whole(*index));
    }
    return absl::OkStatus();
  }

  absl::Status run_block(const Block* block, Held& held, int depth) {
    for (const Value* argument : block->arguments()) COCO_RETURN_IF_ERROR(write(argument, held));
    COCO_RETURN_IF_ERROR(read_all(block->arguments(), held));
    COCO_RETURN_IF_ERROR(run_ops(block, held, depth));
    return read_all(block->outputs(), held);
  }

  absl::Status run_ops(const Block* block, Held& held, int depth) {
    for (const Op* op : block->ops()) {
      if (isa<Constant>(op)) continue;
      COCO_ASSIGN_OR_RETURN(const Graph* callee, callees_.enter(op, depth));
      COCO_RETURN_IF_ERROR(callee ? run_call(op, *callee, held, depth) : run_op(op, held, depth));
    }
    return absl::OkStatus();
  }

  // Whether the op's one result lies exactly on that operand, element for element.
  bool lies_on(const Op* op, const Value* operand, const Held& held) const {
    if (!operand || !held.contains(operand) || op->num_results() != 1 || op->num_blocks() > 0)
      return false;
    const Placement* result = plan_.find(op->result());
    return result && result->offset == contents_[held.at(operand)].offset &&
           sizes_.are_congruent(operand, op->result());
  }

  absl::Status run_op(const Op* op, Held& held, int depth) {
    std::optional<size_t> scratch;
    if (const int64_t bytes = rules_.scratch_bytes ? rules_.scratch_bytes(op) : 0; bytes > 0) {
      const Placement* placement = plan_.find_scratch(op);
      if (!placement) return error("the scratch of ", describe(op), " has no place in the plan");
      COCO_ASSIGN_OR_RETURN(scratch,
                            write({nullptr, op, placement->offset, bytes}, rules_.alignment));
    }
    COCO_RETURN_IF_ERROR(read_all(op->operands(), held));
    if (op->num_operands() > 0 && lies_on(op, op->operand(0), held) && rules_.is_view &&
        rules_.is_view(op)) {
      held[op->result()] = held.at(op->operand(0));
      return offset_of(op->result()).status();
    }
    for (const Value* result : op->results()) COCO_RETURN_IF_ERROR(write(result, held));
    if (op->num_blocks() > 0) {
      for (const Block* block : op->blocks())
        COCO_RETURN_IF_ERROR(run_block(block, held, depth + 1));
      COCO_RETURN_IF_ERROR(read_all(values_read_by(op), held));  // For the next iteration.
    }
    for (const Value* operand : op->operands()) {
      const bool is_in_place = lies_on(op, operand, held) && !fixed_offset(operand) &&
                               rules_.runs_in_place && rules_.runs_in_place(op);
      if (!is_in_place) COCO_RETURN_IF_ERROR(read_all(std::array{operand}, held));
    }
    COCO_RETURN_IF_ERROR(read_all(op->results(), held));
    return scratch ? check_whole(*scratch) : absl::OkStatus();
  }

  absl::Status run_call(const Op* call, const Graph& callee, Held& outer, int depth) {
    const auto pass = [&](const Value* from, const Held& source, const Value* to,
                          Held& target) -> absl::Status {
      if (!source.contains(from)) return absl::OkStatus();
      COCO_ASSIGN_OR_RETURN(const int64_t offset, offset_of(to));
      target[to] = source.at(from);
      if (offset != contents_[source.at(from)].offset || !sizes_.are_congruent(from, to))
        return error_at(call, error(describe(to), " does not lie exactly on ", describe(from)));
      return absl::OkStatus();
    };
    Held inner(callee);
    for (const Value* input : callee.body()->arguments())
      COCO_RETURN_IF_ERROR(pass(call->operand(input->index()), outer, input, inner));
    COCO_RETURN_IF_ERROR(run_ops(callee.body(), inner, depth + 1));
    for (const Value* result : call->results()) {
      COCO_RETURN_IF_ERROR(pass(callee.output(result->index()), inner, result, outer));
      if (!outer.contains(result))
        return error_at(call, error("nothing writes ", describe(result)));
    }
    return absl::OkStatus();
  }

  const Graph& graph_;
  const MemoryPlan& plan_;
  const MemoryRules& rules_;
  Callees callees_;
  const TypeSizes sizes_;
  std::vector<Contents> contents_;
  std::map<int64_t, size_t> arena_;  // The contents that are whole, by offset.
};

}  // namespace
}  // namespace memory

absl::Status check_plan(const Graph& graph, const MemoryPlan& plan, const PlanOptions& options) {
  memory::check_rules(options.rules);
  return memory::PlanChecker(graph, plan, options).run();
}

}  // namespace coco
