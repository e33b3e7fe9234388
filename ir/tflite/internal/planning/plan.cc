#include "coco/ir/tflite/plan.h"

#include <algorithm>
#include <limits>
#include <memory>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/located_status.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/memory/order.h"
#include "coco/ir/memory/plan.h"
#include "coco/ir/tflite/internal/carrying/stored_plans.h"
#include "coco/ir/tflite/internal/file/reader.h"
#include "coco/ir/tflite/internal/file/writer.h"
#include "coco/ir/tflite/internal/operators/operator_table.h"
#include "coco/ir/tflite/internal/planning/micro_kernels.h"

namespace coco {
namespace internal::tflite {
namespace {

std::string label_of(const OperatorEntry& op) {
  return op.code == Code::kCustom ? quote(op.custom_code) : name_of(op.code);
}

// Stands for an operator that has no effects. An Opaque stands for any other.
struct PureOperator : OpOf<PureOperator> {
  static constexpr char kName[] = "tflite.Operator";
  static constexpr char kOperands[] = "inputs?...";
  static constexpr int kResults = kVariadic;
  static constexpr Traits kTraits = kPure;
};

// The first subgraph as a graph with an op for each operator, since the ops that import makes are
// not what Micro runs: an activation is fused there, and export may add operators.
class OperatorGraph {
 public:
  explicit OperatorGraph(Subgraph& subgraph)
      : subgraph_(subgraph), values_(subgraph.tensors.size()), entries_(graph_) {}

  absl::Status build() {
    std::vector<bool> is_used(values_.size());
    const auto define = [&](int32_t tensor, auto add) {
      if (tensor == kAbsent) return absl::OkStatus();
      const TensorEntry& entry = subgraph_.tensors[tensor];
      const std::optional<DType> dtype = dtype_of_tensor_type(entry.type);
      if (!dtype || entry.is_variable || !entry.data.empty()) return absl::OkStatus();
      if (is_used[tensor])
        return error("the tensor ", quote(entry.name), " is written after it has been used");
      const Type type(*dtype, Shape(entry.shape.begin(), entry.shape.end()));
      COCO_RETURN_IF_ERROR(with_context(quote(entry.name), type.validate()));
      is_used[tensor] = true;
      values_[tensor] = add(type);
      values_[tensor]->set_name(entry.name);
      return absl::OkStatus();
    };
    for (const int32_t input : subgraph_.inputs) {
      if (values_[input]) continue;  // It is listed twice.
      COCO_RETURN_IF_ERROR(
          define(input, [&](const Type& type) { return graph_.add_input("", type); }));
    }
    for (OperatorEntry& entry : subgraph_.operators) {
      std::vector<Value*> operands;
      for (const int32_t input : entry.inputs) {
        operands.push_back(input == kAbsent ? nullptr : values_[input]);
        if (input != kAbsent) is_used[input] = true;
      }
      Op* op = is_pure(entry) ? static_cast<Op*>(graph_.manager().create<PureOperator>(operands))
                              : graph_.manager().create<Opaque>(operands);
      graph_.body()->append(op);
      entries_[op] = &entry;
      for (const int32_t output : entry.outputs)
        COCO_RETURN_IF_ERROR(
            define(output, [&](const Type& type) { return op->add_result(type); }));
    }
    for (const int32_t output : subgraph_.outputs) {
      if (values_[output]) graph_.add_output("", values_[output]);
    }
    return absl::OkStatus();
  }

  // Returns an offset for each tensor, and leaves the operators in the order that those are for.
  absl::StatusOr<std::vector<int32_t>> plan(const TflitePlanOptions& options,
                                            MemoryReport* report) && {
    PlanOptions how{{}, options.packing};
    how.rules.is_view = [&](const Op* op) {
      return options.views && is_view(entries_.at(op)->code);
    };
    how.rules.runs_in_place = [&](const Op* op) {
      return options.in_place && runs_in_place(entries_.at(op)->code);
    };
    how.rules.scratch_bytes = [&](const Op* op) {
      return scratch_bytes(entries_.at(op)->code, op);
    };
    if (options.reordering) COCO_RETURN_IF_ERROR(order_for_memory(graph_, how.rules).status());
    COCO_ASSIGN_OR_RETURN(const MemoryPlan plan, plan_memory(graph_, how, report));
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
    for (const Value* value : values_)
      offsets.push_back(value ? static_cast<int32_t>(plan.at(value).offset) : kNotPlanned);
    return offsets;
  }

 private:
  // The graph must show all that it depends on, and all that depends on it.
  bool is_pure(const OperatorEntry& entry) const {
    const auto is_state = [&](int32_t tensor) {
      if (tensor == kAbsent) return false;
      const TensorEntry& own = subgraph_.tensors[tensor];
      return own.is_variable || !dtype_of_tensor_type(own.type);
    };
    return find_row(entry.code) &&
           std::none_of(entry.inputs.begin(), entry.inputs.end(), is_state) &&
           std::none_of(entry.outputs.begin(), entry.outputs.end(), is_state);
  }

  Subgraph& subgraph_;
  Graph graph_;
  std::vector<Value*> values_;  // For each tensor. It is null for one that Micro places itself.
  OpMap<OperatorEntry*> entries_;
};

absl::Status plan_model(Model& model, TflitePlanOptions options, MemoryReport* report) {
  bool has_custom = false;
  std::set<std::string> unknown;
  for (const OperatorEntry& op : model.subgraphs[0].operators) {
    has_custom |= op.code == Code::kCustom;
    if (!find_row(op.code)) unknown.insert(label_of(op));
  }
  if (!unknown.empty() && options.warn)
    options.warn(absl::StrCat("the arena does not count what Micro may add for ",
                              absl::StrJoin(unknown, ", ")));
  for (const auto& [name, bytes] : model.metadata) {
    if (name == kPlanName && has_custom)
      return error("the model has a plan already, which its custom operators may rely on");
    if (name != kPlanName && describes_operators(name)) options.reordering = false;
  }
  OperatorGraph graph(model.subgraphs[0]);
  COCO_RETURN_IF_ERROR(graph.build());
  COCO_ASSIGN_OR_RETURN(std::vector<int32_t> offsets, std::move(graph).plan(options, report));
  store_plan(std::move(offsets), model);
  return absl::OkStatus();
}

}  // namespace
}  // namespace internal::tflite

absl::StatusOr<std::string> plan_tflite(std::string bytes, const TflitePlanOptions& options,
                                        MemoryReport* report) {
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  COCO_ASSIGN_OR_RETURN(internal::tflite::Model model,
                        internal::tflite::read_model({*owner, owner}));
  COCO_RETURN_IF_ERROR(internal::tflite::plan_model(model, options, report));
  return internal::tflite::serialize_model(model);
}

}  // namespace coco
