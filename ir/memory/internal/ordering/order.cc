#include "coco/ir/memory/order.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "coco/core/status.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/reads.h"
#include "coco/ir/graph/side_table.h"
#include "coco/ir/memory/internal/ordering/schedule.h"
#include "coco/ir/memory/internal/planning/lifetimes.h"

namespace coco {
namespace memory {
namespace {

// Turns each block into tasks, from the inside out, and moves its ops.
class Orderer {
 public:
  Orderer(Graph& graph, const Lifetimes& lifetimes)
      : lifetimes_(lifetimes), storage_of_(graph), step_of_(graph), task_of_(graph) {
    for (const auto& [value, storage] : lifetimes.values) storage_of_[value] = storage;
    for (const Step& step : lifetimes.steps) {
      if (step.kind == Step::Kind::kOp) step_of_[step.op] = &step;
    }
  }

  // Returns the block's peak, without what belongs to the blocks around it.
  int64_t order(Block* block) {
    Problem problem;
    std::vector<Op*> ops;
    std::optional<size_t> last_effect;
    for (const Value* argument : block->arguments()) add_tensor(argument, problem);
    problem.inputs = problem.tensors.size();
    for (Op* op : block->ops()) {
      if (isa<Constant>(op)) continue;
      Task task = task_for(op, problem);
      if (!is_free_of_effects(op)) {
        if (last_effect) task.follows.push_back(*last_effect);
        last_effect = ops.size();
      }
      problem.tasks.push_back(std::move(task));
      task_of_[op] = ops.size();
      ops.push_back(op);
    }

    const Schedule best = find_schedule(problem, steps_left_);
    if (std::is_sorted(best.order.begin(), best.order.end())) return best.peak;
    for (const size_t task : best.order) block->move_to_end(ops[task]);  // Constants stay ahead.
    has_moved_ = true;
    return best.peak;
  }

  bool has_moved() const { return has_moved_; }

 private:
  void add_tensor(const Value* value, Problem& problem) {
    const Storage& storage = lifetimes_.storages[storage_of_.at(value)];
    tensor_of_[storage_of_.at(value)] = problem.tensors.size();
    problem.tensors.push_back({storage.buffer.size, storage.is_kept});
  }

  Task task_for(Op* op, Problem& problem) {
    const Step& step = *step_of_.at(op);
    const auto is_local = [&](size_t storage) {
      return lifetimes_.storages[storage].value->block() == op->parent();
    };
    Task task;
    for (Block* inner : op->blocks()) task.scratch = std::max(task.scratch, order(inner));
    if (step.scratch) task.scratch += lifetimes_.storages[*step.scratch].buffer.size;
    for (const Value* value : values_read_by(op)) {
      const size_t* storage = storage_of_.find(value);
      if (!storage) continue;
      if (is_local(*storage)) task.reads.push_back(tensor_of_.at(*storage));
      if (value->producer() && value->block() == op->parent())
        task.follows.push_back(task_of_.at(value->producer()));
    }
    std::sort(task.reads.begin(), task.reads.end());  // Two views may be of one tensor.
    task.reads.erase(std::unique(task.reads.begin(), task.reads.end()), task.reads.end());
    for (const size_t storage : step.overwritable) {
      if (is_local(storage)) task.overwritable.push_back(tensor_of_.at(storage));
    }
    for (const Value* result : op->results()) {
      if (lifetimes_.storages[storage_of_.at(result)].value != result) continue;  // A view.
      task.writes.push_back(problem.tensors.size());
      add_tensor(result, problem);
    }
    return task;
  }

  const Lifetimes& lifetimes_;
  ValueMap<size_t> storage_of_;
  OpMap<const Step*> step_of_;
  OpMap<size_t> task_of_;                          // In the problem of its block.
  absl::flat_hash_map<size_t, size_t> tensor_of_;  // The same, by storage.
  int64_t steps_left_ = 20'000'000;
  bool has_moved_ = false;
};

}  // namespace
}  // namespace memory

absl::StatusOr<bool> order_for_memory(Graph& graph, const MemoryRules& rules) {
  COCO_ASSIGN_OR_RETURN(const auto lifetimes, memory::Lifetimes::of(graph, rules, nullptr));
  memory::Orderer orderer(graph, lifetimes);
  orderer.order(graph.body());
  return orderer.has_moved();
}

}  // namespace coco
