// Runs random graphs inside their planned arenas, as a runtime that trusts its offsets would.
#include <algorithm>
#include <memory>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "coco/ir/compare/random_inputs.h"
#include "coco/ir/cpu/cpu.h"
#include "coco/ir/edit/outline.h"
#include "coco/ir/exec/code.h"
#include "coco/ir/graph/known_values.h"
#include "coco/ir/ir.h"
#include "coco/ir/memory/order.h"
#include "coco/ir/memory/plan.h"
#include "coco/ir/module/compilation_unit.h"
#include "coco/test/support/status.h"
#include "random_graphs.h"

namespace coco::test {
namespace {

const Backend& kernels() {
  static const auto* const backend = new Backend(cpu::backend());
  return *backend;
}

// After each step it poisons every byte that the plan calls free. An op poisons its results and its
// scratch before it reads, unless the rules let it work where its operand lies.
class ArenaRun {
 public:
  ArenaRun(const Graph& graph, const MemoryPlan& plan, const PlanOptions& options)
      : graph_(graph), plan_(plan), options_(options), arena_(plan.arena_bytes, kPoison) {
    number(graph.body());
  }

  // The outputs, and then the inputs if those are to be kept.
  std::vector<Tensor> run(const std::vector<Datum>& inputs) && {
    std::vector<Tensor> arguments;
    arguments.reserve(inputs.size());
    for (const Datum& input : inputs) arguments.push_back(input.tensor());
    std::vector<Tensor> results = run_block(graph_.body(), arguments);
    for (const Value* input : graph_.body()->arguments()) {
      if (options_.rules.keeps_inputs) results.push_back(load(input));
    }
    return results;
  }

 private:
  static constexpr char kPoison = '\x7e';

  const Graph& callee_of(const Op* op) const {
    return **options_.symbols->graph_of(cast<Call>(op)->attributes().callee);
  }

  void add_placement(const Placement* placement) {
    if (placement) placements_.push_back(*placement);
  }
  void number(const Block* block) {
    step_of_[block] = steps_++;
    for (const Value* argument : block->arguments()) add_placement(plan_.find(argument));
    number_ops(block);
    ++steps_;
  }
  void number_ops(const Block* block) {
    for (const Op* op : block->ops()) {
      if (isa<Call>(op)) number_ops(callee_of(op).body());
      if (isa<Constant, Call>(op)) continue;
      step_of_[op] = steps_++;
      add_placement(plan_.find_scratch(op));
      for (const Value* result : op->results()) add_placement(plan_.find(result));
      for (const Block* inner : op->blocks()) number(inner);
    }
  }

  void poison(int64_t offset, int64_t size) { std::fill_n(arena_.begin() + offset, size, kPoison); }
  void poison_what_is_free(int64_t step) {
    std::string kept(arena_.size(), kPoison);
    for (const Placement& own : placements_) {
      if (own.start <= step && step < own.end)
        kept.replace(own.offset, own.size, arena_, own.offset, own.size);
    }
    arena_ = kept.substr(0, arena_.size());
  }

  Tensor load(const Value* value) const {
    if (const auto constant = constants_.find(value); constant != constants_.end())
      return constant->second;
    if (constant_of(value)) return *constant_of(value);
    const auto copy = std::make_shared<std::string>(arena_, plan_.at(value).offset,
                                                    value->type().byte_size().value());
    if (value->type().dtype() == DType::kBool) (*copy)[0] = (*copy)[0] == 1 ? 1 : 0;
    return *Tensor::borrow(value->type().dtype(), *as_static(value->type().shape()), *copy, copy);
  }
  void store(const Value* value, const Tensor& tensor) {
    std::copy(tensor.bytes().begin(), tensor.bytes().end(),
              arena_.begin() + plan_.at(value).offset);
  }

  std::vector<Tensor> run_block(const Block* block, const std::vector<Tensor>& arguments) {
    poison_what_is_free(step_of_.at(block));
    for (const Value* argument : block->arguments()) store(argument, arguments[argument->index()]);
    run_ops(block);
    std::vector<Tensor> outputs;
    for (const Value* output : block->outputs()) outputs.push_back(load(output));
    return outputs;
  }

  void run_ops(const Block* block) {
    for (const Op* op : block->ops()) {
      if (isa<Call>(op)) run_call(op);
      if (isa<Constant, Call>(op)) continue;
      poison_what_is_free(step_of_.at(op));
      poison_scratch(op);
      if (op->num_blocks() > 0)
        run_control_flow(op);
      else
        run_kernel_of(op);
      poison_scratch(op);
    }
  }

  void poison_scratch(const Op* op) {
    if (const Placement* scratch = plan_.find_scratch(op))
      poison(scratch->offset, options_.rules.scratch_bytes(op));
  }

  // Nothing is copied. Only constants, which have no place, are handed over.
  void run_call(const Op* call) {
    const Graph& callee = callee_of(call);
    for (const Value* input : callee.body()->arguments()) {
      if (!plan_.find(input)) constants_[input] = load(call->operand(input->index()));
    }
    run_ops(callee.body());
  }

  void run_kernel_of(const Op* op) {
    const auto lies_on = [&](const Value* x) {
      return x && plan_.find(x) && plan_.at(x).offset == plan_.at(op->result()).offset &&
             x->type().byte_size() == op->result()->type().byte_size();
    };
    const MemoryRules& rules = options_.rules;
    if (rules.is_view && rules.is_view(op) && lies_on(op->operand(0))) return;
    const bool is_in_place = rules.runs_in_place && rules.runs_in_place(op) &&
                             std::any_of(op->operands().begin(), op->operands().end(), lies_on);
    for (const Value* result : op->results()) {
      if (!is_in_place) poison(plan_.at(result).offset, result->type().byte_size().value());
    }
    std::vector<Datum> operands;
    for (const Value* x : op->operands()) operands.push_back(x ? load(x) : Datum());
    const std::vector<Datum> results =
        *run_kernel(*kernels().find(op->kind()), op->any_attributes(), operands);
    for (const Value* result : op->results()) store(result, results[result->index()].tensor());
  }

  // The results hold what a Loop carries.
  void run_control_flow(const Op* op) {
    if (isa<If>(op)) {
      const Block* branch =
          op->block(load(op->operand(0)).values<bool>()[0] ? If::kThen : If::kElse);
      return store(op->result(), run_block(branch, {})[0]);
    }
    for (const Value* result : op->results())
      store(result, load(op->operand(Loop::kFirstCarried + result->index())));
    for (int64_t i = 0; i < load(op->operand(Loop::kTripCount)).values<int64_t>()[0]; ++i) {
      const std::vector<Tensor> outputs = run_block(
          op->block(0),
          {Tensor::scalar(i), Tensor::scalar(true), load(op->result(0)), load(op->result(1))});
      for (const Value* result : op->results()) store(result, outputs[1 + result->index()]);
    }
  }

  const Graph& graph_;
  const MemoryPlan& plan_;
  const PlanOptions& options_;
  std::string arena_;
  std::vector<Placement> placements_;
  absl::flat_hash_map<const void*, int64_t> step_of_;  // Of each op, and of each block's start.
  absl::flat_hash_map<const Value*, Tensor> constants_;
  int64_t steps_ = 0;
};

// A graph that has been reordered and partitioned, with what the interpreter gave before that.
struct Trial {
  explicit Trial(int seed) : engine(seed), graph(random_graph(engine, 20, seed % 2 == 1)) {
    options.rules = random_rules(engine);
    options.packing.max_search_steps = 1'000'000;
    options.symbols = &unit;
    inputs = *random_inputs(*graph, {static_cast<uint64_t>(seed)});
    const std::vector<Datum> outputs = *(*Code::compile(*graph, kernels()))->run(inputs);
    for (const Datum& output : outputs) expected.push_back(output.tensor());
    for (const Datum& input : inputs) {
      if (options.rules.keeps_inputs) expected.push_back(input.tensor());
    }
    if (seed % 3 == 0) {
      EXPECT_OK(order_for_memory(*graph, options.rules));
    }
    if (seed % 5 < 2) outline_some_ops();
  }

  void outline_some_ops() {
    std::vector<Op*> ops;
    for (Op* op : graph->body()->ops()) {
      if (!isa<Constant>(op)) ops.push_back(op);
    }
    Outlined part = *outline(
        *graph, absl::MakeSpan(ops).subspan(engine() % (ops.size() / 2), 1 + engine() % 15),
        "part");
    EXPECT_OK(unit.define({{"part", nullptr, std::move(part.function)}}));
  }

  std::mt19937 engine;
  std::unique_ptr<Graph> graph;
  CompilationUnit unit;
  PlanOptions options;
  std::vector<Datum> inputs;
  std::vector<Tensor> expected;
};

TEST(Arena, RandomGraphsGiveTheInterpretersResults) {
  int at_bound = 0;
  for (int seed = 0; seed < 600; ++seed) {
    const Trial trial(seed);
    ASSERT_OK_AND_ASSIGN(const MemoryPlan plan, plan_memory(*trial.graph, trial.options));
    ASSERT_TRUE(ArenaRun(*trial.graph, plan, trial.options).run(trial.inputs) == trial.expected)
        << "seed " << seed;
    at_bound += plan.arena_bytes == plan.lower_bound ? 1 : 0;
  }
  EXPECT_GT(at_bound, 550);
}

TEST(Arena, TheCheckerCatchesEverySpoiltPlanThatChangesAResult) {
  int harmful = 0;
  int harmless = 0;
  for (int seed = 0; seed < 150; ++seed) {
    Trial trial(seed);
    std::vector<const Value*> values(trial.graph->body()->arguments().begin(),
                                     trial.graph->body()->arguments().end());
    walk(std::as_const(*trial.graph).body(), [&](const Op* op) {
      if (!isa<Constant, Call>(op)) values.push_back(op->result());
    });
    for (int spoiling = 0; spoiling < 8; ++spoiling) {
      MemoryPlan plan = *plan_memory(*trial.graph, trial.options);
      const Value* moved = values[trial.engine() % values.size()];
      Placement placement = plan.at(moved);
      placement.offset = plan.at(values[trial.engine() % values.size()]).offset;
      plan.place(moved, placement);
      plan.arena_bytes = std::max(plan.arena_bytes, placement.offset + placement.size);
      const bool is_harmful =
          ArenaRun(*trial.graph, plan, trial.options).run(trial.inputs) != trial.expected;
      const bool passes = check_plan(*trial.graph, plan, trial.options).ok();
      ASSERT_FALSE(is_harmful && passes) << "seed " << seed;
      harmful += is_harmful ? 1 : 0;
      harmless += passes ? 1 : 0;
    }
  }
  EXPECT_GT(harmful, 100);
  EXPECT_GT(harmless, 100);
}

}  // namespace
}  // namespace coco::test
