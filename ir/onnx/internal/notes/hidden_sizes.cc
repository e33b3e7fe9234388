#include "coco/ir/onnx/internal/notes/hidden_sizes.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/interfaces.h"
#include "coco/ir/graph/internal/structure/access.h"
#include "coco/ir/graph/known_values.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/graph/shapes.h"
#include "coco/ir/onnx/internal/notes/carried_fields.h"
#include "coco/ir/ops/control_flow.h"
#include "coco/ir/ops/creation.h"
#include "coco/ir/ops/reshape.h"

namespace coco::internal::onnx {
namespace {

using OpSelection = absl::flat_hash_set<const Op*>;

void pin(Op* op) { inherit_metadata(op, {{kPinnedKey, kHidesSizes}}); }

bool is_ill_suited(const Op* op) {
  const std::string* why = find_metadata(Access::metadata(op), Opaque::kReasonKey);
  return why && absl::StartsWith(*why, kIllSuited);
}

// Before opset 11, ONNX's inference demands that they be equal, and takes a fixed size for both.
bool may_give_two_shapes(const If* op) {
  const auto results = op->results();
  return std::any_of(results.begin(), results.end(), [&](const Value* result) {
    return !certainly_same_shape(op->block(If::kThen)->output(result->index())->type(),
                                 op->block(If::kElse)->output(result->index())->type());
  });
}

// With ceil_mode a last window that would start past the input is dropped. Before opset 22, ONNX's
// inference counts it.
bool may_drop_last_window(const Op* op) {
  if (!SlidingWindow::is_declared_by(op->kind())) return false;
  // Asking for the window runs the type rule, and coco's own ops say sooner.
  if (op->kind().is_builtin() && op->any_attributes().find("ceil_mode") != true) return false;
  const std::optional<SlidingWindow> window = SlidingWindow::of(op);
  if (!window || !window->ceil_mode) return false;
  const size_t rank = window->size.size();
  for (size_t axis = 0; axis < rank; ++axis) {
    const int64_t after = window->padding.empty() ? 0 : window->padding[rank + axis];
    if (!always_at_most(Dim(window->stride[axis]) + after, window->size[axis])) return true;
  }
  return false;
}

bool pads_to_same(const Op* op) {
  const NamedAttributes attributes = op->any_attributes().list();
  return std::any_of(attributes.begin(), attributes.end(), [](const auto& entry) {
    return entry.first == "auto_pad" &&
           (entry.second == "same_upper" || entry.second == "same_lower");
  });
}

bool contradicts_inference(const Op* op, int64_t opset) {
  if (isa<Opaque>(op)) return is_ill_suited(op);
  if (isa<If>(op)) return opset < 11 && may_give_two_shapes(cast<If>(op));
  return opset < 22 && may_drop_last_window(op) && pads_to_same(op);
}

// Without such an Identity, a rank that is only declared would be lent to the operand's other
// users.
void pin_copies_of_unknown_rank(Graph& graph) {
  for (Value* output : graph.body()->outputs()) {
    Op* copy = output->producer();
    if (isa<Identity>(copy) && output->type().is_tensor() && !output->type().has_rank() &&
        !copy->operand(0)->has_one_use())
      inherit_metadata(copy, {{kPinnedKey, "only the output is declared to have a rank"}});
  }
}

// Leaves out the branches that folding will remove.
void find_contradictions(Block* block, int64_t opset, std::vector<Op*>& found) {
  for (Op* op : block->ops()) {
    if (const std::optional<bool> taken = isa<If>(op) ? known_condition(op, 0) : std::nullopt) {
      find_contradictions(op->block(*taken ? If::kThen : If::kElse), opset, found);
      continue;
    }
    if (contradicts_inference(op, opset)) found.push_back(op);
    for (Block* inner : op->blocks()) find_contradictions(inner, opset, found);
  }
}

OpSelection all_that_leads_to(std::vector<const Op*> waiting) {
  OpSelection reached;
  const auto reach = [&](const Value* value) {
    if (value && value->producer() && reached.insert(value->producer()).second)
      waiting.push_back(value->producer());
  };
  while (!waiting.empty()) {
    const Op* op = waiting.back();
    waiting.pop_back();
    for (const Value* operand : op->operands()) reach(operand);
    for (const Block* block : op->blocks()) {
      for (const Value* output : block->outputs()) reach(output);
    }
  }
  return reached;
}

}  // namespace

void hide_contradictory_sizes(Graph& graph, int64_t opset) {
  pin_copies_of_unknown_rank(graph);
  std::vector<Op*> contradictions;
  find_contradictions(graph.body(), opset, contradictions);
  if (contradictions.empty()) return;
  const OpSelection upstream = all_that_leads_to({contradictions.begin(), contradictions.end()});
  for (Op* op : contradictions) pin(op);

  OpSelection foldable;  // Computed from constants and sizes alone.
  const auto is_foldable = [&](const Value* value) {
    return value && foldable.contains(value->producer());
  };
  const auto is_fixed = [&](const Value* value) {
    return !value || constant_of(value) || is_foldable(value);
  };
  // That inference also loses track in a sequence.
  const auto is_hidden = [&](const Value* value) {
    return is_foldable(value) || (value && value->type().kind() == Type::Kind::kSequence);
  };
  walk(graph.body(), [&](Op* op) {
    if (!upstream.contains(op) || !op->kind().has(kPure) || isa<Constant>(op)) return;
    const auto operands = op->operands();
    if (isa<ShapeOf, Size>(op) || std::all_of(operands.begin(), operands.end(), is_fixed))
      foldable.insert(op);
    if (foldable.contains(op) || std::any_of(operands.begin(), operands.end(), is_hidden)) pin(op);
  });
  // Without its last op, an output would lend its declared shape to what that op reads.
  for (Value* output : graph.body()->outputs()) {
    if (output->producer() && !constant_of(output)) pin(output->producer());
  }
}

bool has_hidden_sizes(const Graph& graph, int64_t opset) {
  bool is_found = false;
  walk(graph.body(), [&](const Op* op) {
    const std::string* why = find_metadata(Access::metadata(op), kPinnedKey);
    is_found |= (why && *why == kHidesSizes) || (opset < 22 && may_drop_last_window(op));
  });
  return is_found;
}

}  // namespace coco::internal::onnx
