#include "coco/ir/tflite/internal/export/steps.h"

#include <algorithm>
#include <utility>

#include "coco/core/located_status.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/side_table.h"
#include "coco/ir/ops/call.h"

namespace coco::internal::tflite {
namespace {

Translation translate_custom(const Op* op) {
  Translation made{{Code::kCustom}};
  for (const Value* x : op->operands()) made.inputs.push_back({x});
  while (!made.inputs.empty() && !made.inputs.back().value) made.inputs.pop_back();
  for (const Value* y : op->results()) made.outputs.push_back({y});
  return made;
}

}  // namespace

const TfliteCustomOperators::ForOp* custom_op(const Op* op, const TfliteCustomOperators& custom) {
  for (const TfliteCustomOperators::ForOp& own : custom.ops) {
    COCO_CHECK(own.kind, "TfliteCustomOperators", "a kind is null");
    if (own.write && *own.kind == op->kind()) return &own;
  }
  return nullptr;
}

const TfliteCustomOperators::ForPartition* custom_partition(const Op* op,
                                                            const TfliteCustomOperators& custom) {
  for (const TfliteCustomOperators::ForPartition& own : custom.partitions) {
    if (own.write && isa<Call>(op) && cast<Call>(op)->attributes().target == own.target)
      return &own;
  }
  return nullptr;
}

bool is_written_as_custom(const Op* op, const TfliteCustomOperators& custom) {
  return op->num_blocks() == 0 && (custom_op(op, custom) || custom_partition(op, custom));
}

absl::StatusOr<std::vector<Step>> translate_graph(const Graph& graph,
                                                  const TfliteCustomOperators& custom) {
  std::vector<std::pair<const Op*, absl::StatusOr<Translation>>> all;
  ValueMap<bool> is_given(graph);
  for (const Op* op : graph.body()->ops()) {
    if (isa<Constant>(op) || (op->num_results() > 0 && is_given.contains(op->result()))) continue;
    const auto& made = all.emplace_back(op, is_written_as_custom(op, custom) ? translate_custom(op)
                                                                             : translate(op))
                           .second;
    for (const Port& port :
         made.ok() ? absl::MakeConstSpan(made->outputs) : absl::Span<const Port>())
      is_given[port.value] = true;
  }
  // An op that another has absorbed is read by nothing, and TFLite need not have it.
  ValueMap<bool> is_read(graph);
  for (const Value* output : graph.body()->outputs()) is_read[output] = true;
  std::vector<Step> steps;
  for (auto entry = all.rbegin(); entry != all.rend(); ++entry) {
    auto& [op, made] = *entry;
    bool is_needed = !op->kind().has(kPure);
    for (const Port& port : made.ok() ? made->outputs : translate_custom(op).outputs)
      is_needed |= is_read.contains(port.value);
    if (!is_needed) continue;
    if (!made.ok()) return with_location(made.status(), op->location());
    for (const Port& port : made->inputs) {
      if (port.value) is_read[port.value] = true;
    }
    steps.push_back({op, *std::move(made)});
  }
  std::reverse(steps.begin(), steps.end());
  return steps;
}

}  // namespace coco::internal::tflite
