#include "coco/ir/onnx/internal/operators/op_to_node.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "coco/core/internal/text/name_list.h"
#include "coco/core/status.h"
#include "coco/ir/graph/interfaces.h"
#include "coco/ir/graph/internal/structure/access.h"
#include "coco/ir/onnx/internal/notes/stated_defaults.h"
#include "coco/ir/ops/attention.h"

namespace coco::internal::onnx {
namespace {

Attribute attribute_of(const Op* op, absl::string_view name) {
  return op->any_attributes().find(name).value_or(Attribute());
}

void state(Node& node, absl::string_view name, Attribute value) {
  node.take(name);
  node.attributes.emplace_back(name, std::move(value));
}

void spell_for_onnx(Node& node) {
  for (auto& [name, value] : node.attributes) {
    const Spelling* spelling = spelling_from_coco(node.op_type, name);
    if (!spelling) continue;
    name = std::string(spelling->onnx);
    if (spelling->form == Spelling::kUpperCase) {
      value = absl::AsciiStrToUpper(*value.get<std::string>());
    } else if (spelling->form == Spelling::kDType) {
      value = find_name(enum_names(DType()), *value.get<std::string>()).value_or(0);
    } else if (spelling->form == Spelling::kDivisor) {
      value = value == "padding_included";
    } else if (spelling->form == Spelling::kScoreStage) {
      value = find_name(enum_names(ScoreStage()), *value.get<std::string>()).value_or(0);
    }
  }
}

// ONNX would infer it, but many of its readers expect it.
void state_kernel_shape(Node& node) {
  const Type& weight = node.weight_type();
  Attribute::List window;
  for (size_t axis = 2; weight.has_rank() && axis < weight.rank(); ++axis) {
    if (!weight.shape()[axis].is_static()) return;
    window.emplace_back(weight.shape()[axis].value());
  }
  if (!window.empty()) state(node, "kernel_shape", std::move(window));
}

// With ceil_mode, runtimes drop a last window that would start past the input, but before opset 22
// ONNX's inference counts it. Padding alone can give the same windows, on which both agree.
void adapt_old_pool(Node& node, const Op* op) {
  std::optional<SlidingWindow> window =
      node.find("ceil_mode") ? SlidingWindow::of(op) : std::nullopt;
  const Type& input = node.input_type(0);
  if (!window || !window->ceil_mode || window->padding.empty() || !input.has_rank()) return;
  const Attribute* counts_padding = node.find("count_include_pad");
  const size_t rank = window->size.size();
  bool drops_window = false;
  for (size_t axis = 0; axis < rank; ++axis) {
    const Dim last_start = (op->result()->type().shape()[axis + 2] - 1) * window->stride[axis];
    const Dim needed = last_start + (window->size[axis] - 1) * window->dilation[axis] + 1 -
                       window->padding[axis] - input.shape()[axis + 2];
    if (!needed.is_static() || !always_at_most(needed + 1, window->size[axis])) return;
    int64_t& after = window->padding[rank + axis];
    if (needed.value() > after ? counts_padding && *counts_padding == true
                               : after - needed.value() >= window->stride[axis]) {
      return;
    }
    drops_window |= needed.value() < after;
    after = std::max(after, needed.value());
  }
  if (!drops_window) return;
  node.take("ceil_mode");
  state(node, "pads", to_attribute(window->padding));
}

absl::Status adapt_old_softmax(Node& node, const Op* op) {
  const int64_t axis = *attribute_of(op, "axis").get<int64_t>();
  state(node, "axis", axis);
  if (op->kind().short_name() != node.op_type || is_last_in_effect(node.input_type(0), axis))
    return absl::OkStatus();
  return error(node.op_type, " along an inner axis needs opset 13");
}

// Before opset 18 the parts are equal, unless their sizes are given.
void adapt_old_split(Node& node, const Op* op) {
  node.take("num_outputs");
  const Type& first = op->result()->type();
  if (node.has_input(1) || !first.has_rank()) return;
  const auto rank = static_cast<int64_t>(first.rank());
  const int64_t axis = (*attribute_of(op, "axis").get<int64_t>() + rank) % rank;
  std::vector<int64_t> sizes;
  for (const Value* part : op->results()) {
    if (!part->type().has_rank() || !part->type().shape()[axis].is_static()) return;
    sizes.push_back(part->type().shape()[axis].value());
  }
  if (sizes.front() != sizes.back())
    node.set_input(1, Tensor::of<int64_t>({static_cast<int64_t>(sizes.size())}, sizes));
}

absl::Status adapt_old_resize(Node& node, int64_t opset) {
  if (opset >= 11) {
    for (const size_t index : {1, 2}) {
      if (!node.has_input(index)) node.set_input(index, Tensor::of<float>({0}, {}));
    }
    return absl::OkStatus();
  }
  const Attribute* mode = node.find("mode");
  const bool is_nearest = !mode;
  if (node.has_input(2) && !node.has_input(3) && (is_nearest || *mode == "linear") &&
      node.take("coordinate_transformation_mode") == "asymmetric") {
    node.inputs = {node.inputs[0], node.inputs[2]};
    const bool rounds_alike = node.take("nearest_mode") == "floor" && never_shrinks(node);
    if (is_nearest ? rounds_alike && node.attributes.empty() : node.attributes.size() == 1)
      return absl::OkStatus();
  }
  return error("this form of Resize needs opset 11");
}

absl::Status spell_old_grid_sample(Node& node) {
  const Attribute* mode = node.find("mode");
  if (mode && *mode != "nearest") state(node, "mode", "bi" + *mode->get<std::string>());
  const Type& x = node.input_type(0);
  if (!x.has_rank() || x.rank() == 4) return absl::OkStatus();
  return error("GridSample of rank ", x.rank(), " needs opset 20");
}

// A runtime need not compute an output that is absent.
void leave_out_unused_outputs(Node& node, const Op* op) {
  constexpr uint32_t kKeysAndValues = 0b110;  // Both or neither, and both if there are past ones.
  uint32_t needed = 0;
  for (const Value* result : op->results()) {
    if (result->has_uses() || !Access::name(result).empty()) needed |= 1U << result->index();
  }
  const bool is_attention = node.op_type == "Attention";
  if (is_attention && (node.has_input(Attention::kPastKey) || (needed & kKeysAndValues) != 0))
    needed |= kKeysAndValues;
  if (is_attention || node.op_type == "Unique" || needed == 0) needed |= 1;
  while (needed >> (node.num_outputs - 1) == 0) --node.num_outputs;
  node.absent_outputs = ~needed;
}

absl::Status adapt(Node& node, const Op* op, const Operator& row, int64_t opset) {
  if (row.family == Operator::kOptionalOutputs) leave_out_unused_outputs(node, op);
  if (row.family == Operator::kGridSample && opset < 20) return spell_old_grid_sample(node);
  if (row.family == Operator::kDft && opset < 20 && !node.has_input(2)) state(node, "axis", -2);
  if (row.family == Operator::kRoiAlign && opset < 16 &&
      node.take("coordinate_transformation_mode") != "output_half_pixel")
    return error("RoiAlign with half_pixel needs opset 16");
  if (row.family == Operator::kConv) state_kernel_shape(node);
  if (row.family == Operator::kPool && opset < 22) adapt_old_pool(node, op);
  if (row.family == Operator::kSoftmax && opset < 13) return adapt_old_softmax(node, op);
  if (row.family == Operator::kSplit && opset < 18) adapt_old_split(node, op);
  if (row.family == Operator::kResize && opset < 13) return adapt_old_resize(node, opset);
  if (row.family == Operator::kDropout && !op->result(1)->has_uses()) {
    if (Access::name(op->result(1)).empty()) node.num_outputs = 1;
  } else if (row.family == Operator::kDropout && opset < 10) {
    return error("Dropout with a mask of bools needs opset 10");
  }
  if (row.op_type == "MaxPool" && node.num_outputs > 1 && opset < 8)
    return error("MaxPool with indices needs opset 8");
  return absl::OkStatus();
}

// None if an attribute cannot hold it exactly.
Attribute as_attribute(const Tensor& tensor, const Change& change) {
  static constexpr DTypeSet kIndexTypes = {DType::kI32, DType::kI64};
  Attribute::List list;
  bool is_exact = true;
  dispatch<kIndexTypes>(tensor.dtype(), [&](auto zero) {
    for (const int64_t element : tensor.values<decltype(zero)>()) list.emplace_back(element);
    is_exact = change.what != Change::kScalarToOperand;
  });
  dispatch<kFloatTypes>(tensor.dtype(), [&](auto zero) {
    using Wide = std::conditional_t<std::is_same_v<decltype(zero), double>, double, float>;
    for (const Wide element : tensor.values<decltype(zero)>()) {
      list.emplace_back(static_cast<float>(element));
      is_exact &= static_cast<float>(element) == element || std::isnan(element);
    }
  });
  if (!is_exact || static_cast<int64_t>(list.size()) != tensor.num_elements()) return {};
  if (change.what == Change::kListToOperand) return list;
  return list.size() == 1 ? list[0] : Attribute();
}

// Whether an operand that the opset lacks says only what its absence would.
bool is_default_operand(const Tensor& tensor, const Change& change) {
  const Attribute value = as_attribute(tensor, {"", 0, Change::kListToOperand});
  if (change.name == "steps") return value == Attribute::List(tensor.num_elements(), 1);
  return change.name == "training_mode" && tensor == Tensor::scalar(false);
}

void apply(Node& node, const Change& change) {
  if (change.what == Change::kOptionalOperand && !node.has_input(change.operand)) {
    if (const auto zero = Tensor::zeros(node.input_type(0).dtype(), {}); zero.ok())
      node.set_input(change.operand, *zero);
  }
  const Tensor* tensor =
      node.has_input(change.operand) ? node.inputs[change.operand].tensor() : nullptr;
  if (!tensor) return;
  if (change.moves_attribute()) {
    Attribute value = as_attribute(*tensor, change);
    if (value.is_none()) return;
    const bool means_all = tensor->num_elements() == 0 && absl::StartsWith(node.op_type, "Reduce");
    if (!means_all) node.attributes.emplace_back(change.name, std::move(value));
    node.inputs[change.operand] = {};
  } else if (change.what == Change::kNewOperand && is_default_operand(*tensor, change)) {
    node.inputs[change.operand] = {};
  }
}

// Before opset 11 an axis is counted from the front.
void count_axes_from_front(Node& node, const Op* op) {
  const Type& type = node.op_type == "Unsqueeze" ? op->result()->type() : node.input_type(0);
  if (!type.has_rank() || node.op_type == "OneHot") return;
  const auto from_front = [&](const Attribute& axis) -> Attribute {
    const int64_t value = *axis.get<int64_t>();
    return value < 0 ? value + static_cast<int64_t>(type.rank()) : value;
  };
  for (auto& [name, value] : node.attributes) {
    if (name == "axis") value = from_front(value);
    if (name != "axes") continue;
    Attribute::List axes = *value.get<Attribute::List>();
    std::transform(axes.begin(), axes.end(), axes.begin(), from_front);
    value = std::move(axes);
  }
}

}  // namespace

const Op* extras_of(const Op* op, int64_t opset) {
  const Op* next = op->next();
  const absl::string_view kind = op->kind().short_name();
  if (!next || next->kind() == op->kind() || next->num_operands() != 1 || op->num_operands() == 0 ||
      next->operand(0) != op->operand(0)) {
    return nullptr;
  }
  const Operator* row = operator_for(kind, opset);
  if (!row || row->extras.empty() || !absl::StartsWith(next->kind().short_name(), row->extras))
    return nullptr;
  for (const auto& [name, value] : op->any_attributes().list()) {
    if (attribute_of(next, name) != value) return nullptr;
  }
  return next;
}

absl::StatusOr<Node> op_to_node(const Op* op, const Op* extras, int64_t opset) {
  const absl::string_view kind = op->kind().short_name();
  const Operator* row = operator_for(kind, opset);
  if (!row) return error("opset ", opset, " has no such operator");

  const Op* described = extras ? extras : op;
  Node node{row->op_type, {}, described->any_attributes().list_changed(), op->num_results()};
  if (!row->extras.empty() && absl::StartsWith(described->kind().short_name(), row->extras))
    node.num_outputs = 1 + described->num_results();
  for (const Value* operand : op->operands()) node.inputs.push_back({operand});
  if (!row->required.empty()) {
    const Spelling* spelling = spelling_from_onnx(row->op_type, row->required);
    const absl::string_view name = spelling ? spelling->coco : row->required;
    if (!node.find(name)) node.attributes.emplace_back(name, attribute_of(op, name));
  }
  // Such a Resize has next to no attributes, and adapt() goes by which are there.
  if (row->family != Operator::kResize || opset >= 11) restore_stated_defaults(op, opset, node);
  spell_for_onnx(node);
  COCO_RETURN_IF_ERROR(adapt(node, op, *row, opset));
  const auto changes = changes_after(row->op_type, opset);
  node.is_general = changes.empty() && (row->family != Operator::kResize || opset >= 13);
  for (const Change* change : changes) apply(node, *change);
  COCO_RETURN_IF_ERROR(check_changes(node, changes));
  if (opset < 11) count_axes_from_front(node, op);
  while (!node.inputs.empty() && !node.inputs.back().is_present()) node.inputs.pop_back();
  return node;
}

}  // namespace coco::internal::onnx
