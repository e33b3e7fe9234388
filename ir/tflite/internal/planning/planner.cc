#include "coco/ir/tflite/internal/planning/planner.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/memory/internal/type_sizes.h"
#include "coco/ir/memory/order.h"
#include "coco/ir/memory/plan.h"
#include "coco/ir/tflite/internal/carrying/stored_plans.h"
#include "coco/ir/tflite/internal/planning/micro_kernels.h"

namespace coco::internal::tflite {
namespace {

std::string label_of(const OperatorEntry& op) {
  return op.code == Code::kCustom ? quote(op.custom_code) : name_of(op.code);
}

// Stands for an operator that coco knows. An Opaque stands for any other, and so keeps its order.
struct PureOperator : OpOf<PureOperator> {
  static constexpr char kName[] = "tflite.Operator";
  static constexpr char kOperands[] = "inputs?...";
  static constexpr int kResults = kVariadic;
  static constexpr Traits kTraits = kPure;
};

// A subgraph as a graph with an op for each operator, since coco's ops are not what Micro runs: an
// activation is fused there, and export may add operators.
class OperatorGraph {
 public:
  explicit OperatorGraph(Subgraph& subgraph)
      : subgraph_(subgraph), values_(subgraph.tensors.size()), entries_(graph_) {
    for (const int32_t input : subgraph.inputs) {
      if (const std::optional<Type> type = type_of(input))
        values_[input] = graph_.add_input(subgraph.tensors[input].name, *type);
    }
    for (OperatorEntry& entry : subgraph.operators) add(entry);
    for (const int32_t output : subgraph.outputs) {
      if (values_[output]) graph_.add_output("", values_[output]);
    }
  }

  // Returns an offset for each tensor, and leaves the operators in the order that those are for.
  absl::StatusOr<std::vector<int32_t>> plan(const TflitePlanOptions& options,
                                            MemoryReport* report) && {
    const MemoryRules rules = rules_for(options);
    if (options.reordering) COCO_RETURN_IF_ERROR(order_for_memory(graph_, rules).status());
    COCO_ASSIGN_OR_RETURN(const MemoryPlan plan,
                          plan_memory(graph_, {rules, options.packing}, report));
    if (plan.arena_bytes > std::numeric_limits<int32_t>::max())
      return error("the arena takes ", plan.arena_bytes,
                   " bytes, and Micro's offsets have 31 bits");

    std::vector<OperatorEntry> ordered;
    for (const Op* op : graph_.body()->ops()) {
      const OperatorEntry& entry = ordered.emplace_back(std::move(*entries_.at(op)));
      if (!report) continue;
      report->steps[ordered.size()] =
          absl::StrCat(label_of(entry), op->num_results() > 0 ? " " + describe(op->result()) : "");
    }
    subgraph_.operators = std::move(ordered);
    std::vector<int32_t> offsets;
    offsets.reserve(values_.size());
    for (const Value* value : values_) {
      offsets.push_back(!value || is_left_to_micro(value)
                            ? kNotPlanned
                            : static_cast<int32_t>(plan.at(value).offset));
    }
    return offsets;
  }

 private:
  // The kernel of an operator that coco does not know may enlarge its output. So the plan only
  // leaves a gap for that, and Micro places it.
  static bool is_left_to_micro(const Value* value) {
    return value && isa<Opaque>(value->producer());
  }

  // Nothing for a variable or a resource, which Micro keeps elsewhere.
  std::optional<Type> type_of(int32_t tensor) const {
    if (tensor == kAbsent) return std::nullopt;
    const TensorEntry& entry = subgraph_.tensors[tensor];
    const std::optional<DType> dtype = dtype_of_tensor_type(entry.type);
    if (!dtype || entry.is_variable) return std::nullopt;
    return Type(*dtype, Shape(entry.shape.begin(), entry.shape.end()));
  }

  void add(OperatorEntry& entry) {
    std::vector<Value*> operands;
    operands.reserve(entry.inputs.size());
    for (const int32_t input : entry.inputs)
      operands.push_back(input == kAbsent ? nullptr : values_[input]);
    Op* op = entry.is_opaque ? static_cast<Op*>(graph_.manager().create<Opaque>(operands))
                             : graph_.manager().create<PureOperator>(operands);
    graph_.body()->append(op);
    entries_[op] = &entry;
    for (const int32_t output : entry.outputs) {
      const std::optional<Type> type = type_of(output);
      if (!type) continue;
      values_[output] = op->add_result(*type);
      values_[output]->set_name(subgraph_.tensors[output].name);
    }
  }

  MemoryRules rules_for(const TflitePlanOptions& options) const {
    const auto sharing = [this](bool is_wanted, bool (*allows)(Code)) {
      return [=](const Op* op) {
        return is_wanted && !isa<Opaque>(op) && allows(entries_.at(op)->code) &&
               std::none_of(op->operands().begin(), op->operands().end(), is_left_to_micro);
      };
    };
    MemoryRules rules;
    rules.is_view = sharing(options.views, is_view);
    rules.runs_in_place = sharing(options.in_place, runs_in_place);
    rules.scratch_bytes = [this](const Op* op) { return scratch_bytes(entries_.at(op)->code, op); };
    return rules;
  }

  Subgraph& subgraph_;
  Graph graph_;
  std::vector<Value*> values_;  // For each tensor. It is null for one that is not in the arena.
  OpMap<OperatorEntry*> entries_;
};

// Export has written 1 for each size that is open. What follows an opaque op has the file's sizes.
absl::Status check_sizes(const Graph& graph) {
  COCO_RETURN_IF_ERROR(memory::check_input_sizes(graph));
  const auto is_sized = [](const Value* value) {
    if (!value) return true;
    const Type& type = value->type();
    return type.has_rank() &&
           std::all_of(type.shape().begin(), type.shape().end(), std::mem_fn(&Dim::is_known));
  };
  for (const Op* op : graph.body()->ops()) {
    if (!isa<Opaque>(op) && std::all_of(op->operands().begin(), op->operands().end(), is_sized) &&
        !std::all_of(op->results().begin(), op->results().end(), is_sized))
      return error_at(op,
                      error("the size of its result depends on the data, so it cannot be planned"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status plan_model(const Graph& graph, Model& model, TflitePlanOptions options,
                        const Warn& warn, MemoryReport* report) {
  COCO_RETURN_IF_ERROR(check_sizes(graph));
  bool has_custom = false;
  std::set<std::string> unknown;
  for (const OperatorEntry& op : model.subgraphs[0].operators) {
    has_custom |= op.code == Code::kCustom;
    if (op.is_opaque) unknown.insert(label_of(op));
  }
  for (const auto& [name, bytes] : model.metadata) {
    if (name == kPlanName && has_custom)
      return error("the model has a plan already, which its custom operators may rely on");
    if (name != kPlanName && describes_operators(name)) options.reordering = false;
  }
  if (!unknown.empty())
    warn(absl::StrCat("coco does not know what Micro needs for ", absl::StrJoin(unknown, ", "),
                      ", so the arena may be larger than reported, and even than with no plan"));
  COCO_ASSIGN_OR_RETURN(std::vector<int32_t> offsets,
                        OperatorGraph(model.subgraphs[0]).plan(options, report));
  store_plan(std::move(offsets), model);
  return absl::OkStatus();
}

}  // namespace coco::internal::tflite
