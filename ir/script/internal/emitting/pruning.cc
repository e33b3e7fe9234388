#include "coco/ir/script/internal/emitting/pruning.h"

#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/ops/control_flow.h"

namespace coco::internal::script {
namespace {

class Pruner {
 public:
  explicit Pruner(Graph& graph) : ops_(graph.manager()) {
    for (Value* output : graph.body()->outputs()) need(output);
    walk(graph.body(), [&](Op* op) {
      if (op->kind().has(kPure)) return;
      for (; op; op = op->parent()->parent()) keep(op);
    });
    while (!pending_.empty()) {
      Value* value = pending_.back();
      pending_.pop_back();
      follow(value);
    }
  }

  // From the back, so that an op's users go before it does.
  void sweep(Block* block) {
    for (Op* next = block->back(); next;) {
      Op* op = std::exchange(next, next->prev());
      if (!kept_.contains(op)) {
        ops_.erase(op);
      } else if (isa<If>(op) || isa<Loop>(op)) {
        narrow(op);
      }
    }
  }

 private:
  static size_t num_carried(const Op* op) {
    return isa<Loop>(op) ? op->num_operands() - Loop::kFirstCarried : 0;
  }
  // A Loop's block gives its condition first.
  static size_t first_output(const Op* op) { return isa<Loop>(op) ? 1 : 0; }

  void need(Value* value) {
    if (value && needed_.insert(value).second) pending_.push_back(value);
  }

  // Needs what the op reads whichever of its results are needed.
  void keep(Op* op) {
    if (!kept_.insert(op).second) return;
    for (size_t i = 0; i < op->num_operands() - num_carried(op); ++i) need(op->operand(i));
    if (isa<Loop>(op)) need(op->block(0)->output(0));
    if (isa<Loop>(op) || isa<If>(op)) return;
    for (Block* block : op->blocks()) {
      for (Value* output : block->outputs()) need(output);
    }
  }

  void follow(Value* value) {
    const size_t index = value->index();
    Op* op = value->producer();
    if (!op) {
      Op* loop = value->argument_of()->parent();
      if (loop && isa<Loop>(loop) && index >= Loop::kFirstCarried)
        need(loop->result(index - Loop::kFirstCarried));
      return;
    }
    keep(op);
    if (!isa<Loop>(op) && !isa<If>(op)) return;
    for (Block* block : op->blocks()) need(block->output(first_output(op) + index));
    if (index < num_carried(op)) need(op->operand(Loop::kFirstCarried + index));
  }

  // An op cannot lose results, so a new one takes over those that are needed, and the blocks' ops.
  void narrow(Op* op) {
    const size_t fixed = op->num_operands() - num_carried(op);
    const auto stays = [&](size_t i) {
      return i < fixed || needed_.contains(op->result(i - fixed));
    };
    std::vector<Value*> operands;
    for (size_t i = 0; i < op->num_operands(); ++i) {
      if (stays(i)) operands.push_back(op->operand(i));
    }
    Op* heir = ops_.create(op->any_attributes(), operands);
    heir->set_location(op->location());
    heir->set_name(op->name());
    heir->set_metadata(op->metadata());
    op->parent()->insert_before(op, heir);
    for (Value* result : op->results()) {
      if (needed_.contains(result)) replace(result, heir->add_result(result->type()));
    }
    const bool gives_nothing = heir->num_results() == 0;
    for (size_t b = 0; b < op->num_blocks(); ++b) {
      Block* from = op->block(b);
      Block* to = heir->block(b);
      for (size_t i = 0; i < from->num_outputs(); ++i) {
        if (i < first_output(op) || needed_.contains(op->result(i - first_output(op))))
          to->add_output(from->output_name(i), from->output(i));
      }
      while (from->num_outputs() > 0) from->remove_output(from->num_outputs() - 1);
      for (Value* argument : from->arguments()) {
        if (stays(argument->index())) replace(argument, to->add_argument(argument->type()));
      }
      while (!from->empty()) to->move_to_end(from->front());
      // ONNX wants a result even of an op that stays only for its effects, so it gives its
      // condition.
      if (gives_nothing)
        to->add_output(isa<If>(op) ? op->operand(0) : to->argument(Loop::kCondition));
      sweep(to);
    }
    if (gives_nothing)
      heir->add_result(isa<If>(op) ? op->operand(0)->type() : Type(DType::kBool, {Dim()}));
    ops_.erase(op);
  }

  static void replace(Value* old, Value* heir) {
    inherit_notes(heir, old);
    old->replace_all_uses_with(heir);
  }

  OpManager& ops_;
  absl::flat_hash_set<const Value*> needed_;
  absl::flat_hash_set<const Op*> kept_;
  std::vector<Value*> pending_;
};

}  // namespace

void prune(Graph& graph) { Pruner(graph).sweep(graph.body()); }

}  // namespace coco::internal::script
