#include "coco/ir/onnx/internal/operators/node_to_op.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "coco/ir/onnx/internal/proto/attributes.h"
#include "coco/ir/onnx/internal/proto/types.h"
#include "coco/ir/ops/attention.h"

// Each function here that gives a bool says whether the node is still one that coco models.
namespace coco::internal::onnx {
namespace {

absl::Status not_modelled(absl::string_view what) {
  return error("coco does not model its ", what);
}

Tensor to_operand(const Node& node, const Change& change, const Attribute& value) {
  if (change.what == Change::kCountToOperand)
    return tensor_of_attribute<int64_t>(Attribute::List{value});
  if (change.what == Change::kIndexToOperand)
    return value.get<int64_t>() ? Tensor::scalar(*value.get<int64_t>()) : Tensor();
  if (change.what == Change::kListToOperand)
    return change.name == "scales" ? tensor_of_attribute<float>(value)
                                   : tensor_of_attribute<int64_t>(value);
  Tensor scalar;
  if (const auto* number = value.get<float>()) {
    dispatch<kFloatTypes>(change.name == "ratio" ? DType::kF32 : node.input_type(0).dtype(),
                          [&](auto zero) { scalar = Tensor::scalar(decltype(zero)(*number)); });
  }
  return scalar;
}

absl::Status undo_changes(Node& node, int64_t opset) {
  const auto changes = changes_after(node.op_type, opset);
  COCO_RETURN_IF_ERROR(check_changes(node, changes));
  for (const Change* change : changes) {
    if (!change->moves_attribute() || !node.find(change->name)) continue;
    node.set_input(change->operand, to_operand(node, *change, node.take(change->name)));
    if (!node.has_input(change->operand)) return not_modelled(change->name);
  }
  return absl::OkStatus();
}

bool respell(Node& node) {
  for (auto& [name, value] : node.attributes) {
    const Spelling* spelling = spelling_from_onnx(node.op_type, name);
    if (!spelling && spelling_from_coco(node.op_type, name)) return false;
    if (!spelling) continue;
    name = std::string(spelling->coco);
    if (spelling->form == Spelling::kUpperCase) {
      if (!value.get<std::string>()) return false;
      value = absl::AsciiStrToLower(*value.get<std::string>());
    } else if (spelling->form == Spelling::kDType) {
      const auto* number = value.get<int64_t>();
      const std::optional<DType> dtype = dtype_from_number(number ? *number : -1);
      if (!dtype) return false;
      value = to_attribute(*dtype);
    } else if (spelling->form == Spelling::kDivisor) {
      if (value != 0 && value != 1) return false;
      value = value == 1 ? "padding_included" : "padding_excluded";
    } else if (spelling->form == Spelling::kScoreStage) {
      const auto* number = value.get<int64_t>();
      if (!number || *number < 0 || *number > static_cast<int>(ScoreStage::kSoftmax)) return false;
      value = to_attribute(static_cast<ScoreStage>(*number));
    }
  }
  return true;
}

// Removes an attribute that may only have one value.
bool take_only(Node& node, absl::string_view name, const Attribute& value) {
  return !node.find(name) || node.take(name) == value;
}

bool adapt_window(Node& node, const Operator& row, std::string& rank_suffix) {
  const Attribute* auto_pad = node.find("auto_pad");
  if (auto_pad && *auto_pad == "VALID") {
    // With ceil_mode, the specification and the runtimes disagree on the size of the result.
    const Tensor pads = tensor_of_attribute<int64_t>(node.take("pads"));
    if (pads && pads.bytes().find_first_not_of('\0') != absl::string_view::npos) return false;
    if (!take_only(node, "ceil_mode", 0)) return false;
    node.take("auto_pad");
  } else if (auto_pad && (*auto_pad == "NOTSET" || *auto_pad == "")) {
    node.take("auto_pad");
  }

  std::vector<int64_t> window;
  const Attribute* stated = node.find("kernel_shape");
  if (stated && !from_attribute(*stated, window).ok()) return false;
  const Type& weight = node.weight_type();
  const Type& ranked = weight.has_rank() ? weight : node.input_type(0);
  if (!stated && !ranked.has_rank()) return false;
  rank_suffix = absl::StrCat(stated ? window.size() : ranked.rank() - 2, "D");
  if (row.family == Operator::kPool) return true;

  node.take("kernel_shape");  // It repeats the weight's shape.
  for (size_t i = 0; weight.has_rank() && i < window.size(); ++i) {
    if (i + 2 >= weight.rank() || never_equal(weight.shape()[i + 2], window[i])) return false;
  }
  return true;
}

// Before opset 13 it worked on `axis` and all the axes after it as one.
bool adapt_softmax(Node& node, std::string& kind) {
  if (!node.find("axis")) node.attributes.emplace_back("axis", 1);
  const auto* axis = node.find("axis")->get<int64_t>();
  if (axis && !is_last_in_effect(node.input_type(0), *axis)) kind = "Flat" + kind;
  return axis != nullptr;
}

bool adapt_split(Node& node) {
  const auto count = static_cast<int64_t>(node.num_outputs);
  if (node.has_input(1)) return node.input_type(1).is_static() || node.inputs[1].literal;
  if (!node.find("num_outputs")) node.attributes.emplace_back("num_outputs", count);
  return *node.find("num_outputs") == count;
}

bool adapt_old_resize(Node& node) {
  const Attribute* mode = node.find("mode");
  if (node.inputs.size() != 2 || node.attributes.size() != (mode ? 1 : 0)) return false;
  if (!mode || *mode == "nearest") {
    if (!never_shrinks(node)) return false;
    node.attributes.emplace_back("nearest_mode", "floor");
  } else if (*mode != "linear") {
    return false;
  }
  node.attributes.emplace_back("coordinate_transformation_mode", "asymmetric");
  node.inputs.insert(node.inputs.begin() + 1, Node::Input());
  return true;
}

// Before opset 20 its modes were named for two axes.
bool adapt_old_grid_sample(Node& node) {
  if (node.input_type(0).has_rank() && node.input_type(0).rank() != 4) return false;
  const Attribute mode = node.take("mode");
  if (mode == "bicubic") node.attributes.emplace_back("mode", "cubic");
  if (mode == "bilinear") node.attributes.emplace_back("mode", "linear");
  if (mode == "nearest") node.attributes.emplace_back("mode", mode);
  return mode.is_none() || node.find("mode");
}

bool adapt(Node& node, const Operator& row, int64_t opset, std::string& kind,
           std::string& rank_suffix) {
  switch (row.family) {
    case Operator::kConv:
    case Operator::kPool:
      return adapt_window(node, row, rank_suffix);
    case Operator::kSoftmax:
      return opset >= 13 || adapt_softmax(node, kind);
    case Operator::kSplit:
      return adapt_split(node);
    case Operator::kResize:
      return opset >= 11 || adapt_old_resize(node);
    case Operator::kBatchNorm:
      return opset < 9 ? take_only(node, "spatial", 1) : take_only(node, "training_mode", 0);
    case Operator::kDft:
      if (opset < 20 && !node.has_input(2)) node.set_input(2, Tensor::scalar(int64_t{1}));
      return true;
    case Operator::kGridSample:
      return opset >= 20 || adapt_old_grid_sample(node);
    case Operator::kRoiAlign:
      if (opset < 16)
        node.attributes.emplace_back("coordinate_transformation_mode", "output_half_pixel");
      return true;
    default:
      return true;
  }
}

absl::StatusOr<AnyAttributes> make(const OpKind* kind, const NamedAttributes& values) {
  if (!kind) return error("the OpSet has no op for it, or for that number of axes");
  return AnyAttributes::from_list(*kind, values);
}

}  // namespace

absl::StatusOr<Translation> node_to_op(Node node, bool has_read_extras, int64_t opset,
                                       const OpSet& ops) {
  const Operator* row = operator_named(node.op_type, opset);
  if (!row) return absl::NotFoundError("");
  if (!row->required.empty() && !node.find(row->required))
    return error("it lacks the attribute ", row->required);
  // Before opset 10 the mask was not of bools.
  if (row->family == Operator::kDropout && opset < 10 && has_read_extras)
    return not_modelled("mask");
  std::string kind(row->kind_name());
  std::string rank_suffix;
  COCO_RETURN_IF_ERROR(undo_changes(node, opset));
  if (!adapt(node, *row, opset, kind, rank_suffix) || !respell(node))
    return not_modelled("attributes, with these values and operands");

  std::optional<AnyAttributes> extras;
  if (!row->extras.empty() && node.num_outputs > 1) {
    COCO_ASSIGN_OR_RETURN(extras,
                          make(ops.find(absl::StrCat(row->extras, rank_suffix)), node.attributes));
  }
  if (row->op_type == "MaxPool" && !take_only(node, "storage_order", 0) && !extras)
    return not_modelled("storage_order");
  COCO_ASSIGN_OR_RETURN(const AnyAttributes op,
                        make(ops.find(kind + rank_suffix), node.attributes));
  const int results = op.kind().num_results;
  if (results != kVariadic &&
      node.num_outputs > static_cast<size_t>(results) + (extras ? extras->kind().num_results : 0)) {
    return not_modelled("further outputs");
  }
  return Translation{op, std::move(node.inputs), std::move(extras)};
}

}  // namespace coco::internal::onnx
