#include "coco/ir/onnx/internal/import/node_importer.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/located_status.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/onnx/internal/notes/carried_fields.h"
#include "coco/ir/onnx/internal/notes/hidden_sizes.h"
#include "coco/ir/onnx/internal/notes/stated_defaults.h"
#include "coco/ir/onnx/internal/operators/disputes.h"
#include "coco/ir/onnx/internal/operators/foreign_types.h"
#include "coco/ir/onnx/internal/proto/attributes.h"
#include "coco/ir/ops/control_flow.h"
#include "coco/ir/ops/scan.h"

namespace coco::internal::onnx {
namespace {

bool has_subgraphs(const NodeOutline& node) {
  return std::any_of(node.attributes.begin(), node.attributes.end(),
                     [](const AttributeOutline& attribute) { return !attribute.graphs.empty(); });
}

// The tensor of a Constant node, or null.
Tensor constant_in(const Node& node) {
  if (node.attributes.size() != 1 || node.num_outputs != 1) return {};
  const auto& [name, value] = node.attributes[0];
  if (name == "value" && value.get<Tensor>()) return *value.get<Tensor>();
  const bool is_list = absl::EndsWith(name, "s");
  const absl::string_view sort(name.data(), name.size() - (is_list ? 1 : 0));
  if (sort == "value_int") return tensor_of_attribute<int64_t>(value, is_list);
  if (sort == "value_float") return tensor_of_attribute<float>(value, is_list);
  return sort == "value_string" ? tensor_of_attribute<std::string>(value, is_list) : Tensor();
}

// Whether a type rule's refusal may be about what coco supports, and not about the model.
bool is_unsupported(const Node& node, const absl::Status& refusal) {
  const auto is_unusual = [](const Node::Input& input) {
    const Type& type = input.value ? input.value->type() : Type();
    if (!type.is_tensor()) return type.is_known() && type.kind() != Type::Kind::kSequence;
    return type.dtype() != DType::kUnknown && !kComputableTypes.contains(type.dtype());
  };
  return absl::IsUnimplemented(refusal) ||
         std::any_of(node.inputs.begin(), node.inputs.end(), is_unusual);
}

void move_contents(Block* from, Block* to) {
  for (Value* argument : from->arguments()) {
    Value* moved = to->add_argument(argument->name(), argument->type());
    moved->set_metadata(argument->metadata());
    argument->replace_all_uses_with(moved);
  }
  for (Op* op : from->ops()) to->move_to_end(op);
  for (Value* output : from->outputs()) to->add_output(output);
  while (from->num_outputs() > 0) from->remove_output(from->num_outputs() - 1);
  while (from->num_arguments() > 0) from->remove_argument(from->num_arguments() - 1);
}

// Nothing unless the op is a Scan that coco models.
std::optional<AnyAttributes> scan_attributes(const Op* opaque, int64_t opset) {
  const Opaque::Attributes& carried = cast<Opaque>(opaque)->attributes();
  if (carried.name != "ai.onnx.Scan" || opset < kFirstOpsetOfScan) return std::nullopt;
  Node node{"", {}, carried.values};
  if (node.take("body") != graph_marker() || opaque->num_blocks() != 1) return std::nullopt;
  const absl::StatusOr<AnyAttributes> scan =
      AnyAttributes::from_list(kind_of<Scan>(), node.attributes);
  return scan.ok() && node.find("num_scan_inputs") ? std::optional(*scan) : std::nullopt;
}

// For an If whose else branch came first.
Metadata with_blocks_swapped(Metadata metadata) {
  const std::string first = of_block(0);
  const std::string second = of_block(1);
  for (auto& [key, value] : metadata) {
    if (absl::StartsWith(key, first) || absl::StartsWith(key, second))
      key.replace(0, first.size(), absl::StartsWith(key, first) ? second : first);
  }
  return metadata;
}

}  // namespace

NodeImporter::NodeImporter(const ImportContext& context, const Opsets& opsets,
                           const Specialization& function)
    : context_(context), function_(function) {
  for (const auto& [domain, version] : opsets) {
    opsets_[domain] = version;
    if (domain.empty()) opset_ = version;
  }
}

std::vector<AttributeBinding> NodeImporter::bind_attributes(const NodeOutline& node) const {
  std::vector<AttributeBinding> bound;
  for (const AttributeOutline& attribute : node.attributes) {
    const AttributeOutline* value = &attribute;
    if (!attribute.reference.empty() && function_.function) {
      value = nullptr;  // With no default either, the node goes without.
      for (const AttributeOutline& fallback : function_.function->defaults) {
        if (fallback.name == attribute.reference) value = &fallback;
      }
      for (const AttributeBinding& given : function_.attributes) {
        if (given.name == attribute.reference) value = given.value;
      }
    }
    if (value) bound.push_back({attribute.name, value});
  }
  return bound;
}

std::optional<Translation> NodeImporter::translate(const NodeOutline& outline, const Node& node,
                                                   Metadata& metadata) const {
  if (!outline.overload.empty() || has_subgraphs(outline)) return std::nullopt;
  // A user's own op for a standard operator comes first.
  const OpKind* kind = context_.ops.find(
      absl::StrCat(outline.domain.empty() ? kDefaultDomain : outline.domain, ".", outline.op_type));
  if (kind && outline.domain != "coco" && kind->num_blocks == 0) {
    const absl::StatusOr<AnyAttributes> op = AnyAttributes::from_list(*kind, node.attributes);
    if (op.ok()) return Translation{*op, node.inputs};
  }
  if (!outline.domain.empty()) return std::nullopt;
  if (outline.op_type != "Constant") {
    absl::StatusOr<Translation> made =
        node_to_op(node, outline.has_read_extras, opset_, context_.ops);
    if (made.ok()) return *std::move(made);
    if (!absl::IsNotFound(made.status()))
      metadata.emplace_back(Opaque::kReasonKey, made.status().message());
    return std::nullopt;
  }
  const Tensor value = constant_in(node);
  if (!value || opset_ < kOldestOpset || opset_ > kNewestOpset) return std::nullopt;
  return Translation{AnyAttributes::of<Constant>({value}), node.inputs};
}

absl::StatusOr<Op*> NodeImporter::add_typed(const Translation& translation, size_t outputs,
                                            Block* block, Results& results) {
  OpManager& ops = block->manager();
  absl::InlinedVector<Value*, 4> operands;
  for (const Node::Input& input : translation.operands) {
    if (input.literal)
      block->append(ops.create<Constant>({}, {input.literal}, input.literal.type()));
    operands.push_back(input.literal ? block->back()->result() : const_cast<Value*>(input.value));
  }
  while (!operands.empty() && !operands.back()) operands.pop_back();
  const OpKind& kind = translation.op.kind();
  if (!kind.mechanics.arity.has_room_for(operands.size()))
    return error("found ", count_of(operands.size(), "input"), ", expected (", kind.operands, ")");

  absl::Status status;
  const auto add = [&](const AnyAttributes& attributes, Operands read) {
    block->append(ops.create(attributes, read));
    status = assign_types(block->back(), cache_);
    for (Value* result : block->back()->results()) results.push_back(result);
  };
  add(translation.op, operands);
  Op* op = block->back();
  COCO_RETURN_IF_ERROR(status);
  if (has_disputed_size(op))
    return absl::UnimplementedError("runtimes differ on the shape of its result");
  if (translation.extras) add(*translation.extras, {operands[0]});
  COCO_RETURN_IF_ERROR(status);
  if (results.size() >= outputs) return op;
  return error("found ", count_of(outputs, "output"), ", expected ", results.size());
}

Op* NodeImporter::try_typed(const Translation& translation, const Node& node, Block* block,
                            Results& results, Metadata& metadata) {
  const Op* before = block->back();
  const absl::StatusOr<Op*> op = add_typed(translation, node.num_outputs, block, results);
  if (op.ok()) {
    note_stated_defaults(node, *op, metadata);
    if (has_disputed_elements(*op)) metadata.emplace_back(kPinnedKey, kDisputed);
    return *op;
  }
  results.clear();
  while (block->back() != before) block->manager().erase(block->back());
  const bool is_ill_suited = !is_unsupported(node, op.status());
  metadata.emplace_back(Opaque::kReasonKey,
                        absl::StrCat(is_ill_suited ? kIllSuited : "", op.status().message()));
  // A branch that is never taken need not suit its operands, and exporters write such branches.
  if (is_ill_suited && !block->parent()) breach_ = op.status();
  return nullptr;
}

absl::StatusOr<bool> NodeImporter::import(const NodeOutline& outline, Operands operands,
                                          Block* block, Results& results) {
  breach_ = absl::OkStatus();
  const std::vector<AttributeBinding> attributes = bind_attributes(outline);
  Node node{outline.op_type, {}, {}, outline.outputs.size()};
  while (node.num_outputs > 1 && outline.outputs[node.num_outputs - 1].empty()) --node.num_outputs;
  for (const Value* operand : operands) node.inputs.push_back({operand});
  Metadata metadata;
  COCO_RETURN_IF_ERROR(carry(outline.notes, Proto::kNode, kOwn, metadata));
  for (const auto& [name, value] : attributes) {
    absl::StatusOr<Attribute> read = read_attribute(name, value->proto, context_.source, metadata);
    if (!read.ok()) return with_context(read.status(), "attribute " + quote(name));
    node.attributes.emplace_back(name, *std::move(read));
  }

  std::optional<Translation> translation;
  const FunctionOutline* callee = context_.callees.function_for(outline);
  if (!callee) {
    translation = translate(outline, node, metadata);
  } else if (has_subgraphs(outline) ||
             std::any_of(callee->defaults.begin(), callee->defaults.end(),
                         [](const AttributeOutline& value) { return !value.graphs.empty(); })) {
    context_.callees.keep(*callee);
  } else {
    Specialization wanted{callee, {}, attributes};
    absl::InlinedVector<Node::Input, 4> arguments;
    for (const Value* operand : operands) {
      wanted.inputs.push_back(operand ? std::optional(operand->type()) : std::nullopt);
      if (operand) arguments.push_back({operand});
    }
    COCO_ASSIGN_OR_RETURN(const Call::Attributes* signature,
                          context_.callees.specialize(std::move(wanted)));
    if (!signature) return false;
    Call::Attributes call = *signature;
    if (const std::string* target = find_metadata(metadata, kTargetKey)) call.target = *target;
    erase_metadata(metadata, kTargetKey);
    translation = Translation{AnyAttributes::of<Call>(std::move(call)), std::move(arguments)};
  }

  Op* op = translation ? try_typed(*translation, node, block, results, metadata) : nullptr;
  if (!op) {
    if (callee) context_.callees.keep(*callee);
    const absl::string_view domain = outline.domain.empty() ? kDefaultDomain : outline.domain;
    op = block->manager().create<Opaque>(
        operands, {absl::StrCat(domain, ".", outline.op_type), std::move(node.attributes)});
    block->append(op);
    while (results.size() < outline.outputs.size()) results.push_back(op->add_result({}));
    if (!callee) set_foreign_types(cast<Opaque>(op), context_.ops);
    if (absl::StrContains(outline.op_type, '.')) metadata.emplace_back(kOpTypeKey, outline.op_type);
    if (!outline.overload.empty()) metadata.emplace_back(kOverloadKey, outline.overload);
    const auto opset = opsets_.find(outline.domain);
    if (opset != opsets_.end() && opset->second != 1)
      metadata.emplace_back(key_for_domain(kOpsetKey, outline.domain), absl::StrCat(opset->second));
  }
  if (isa<Constant>(op) && !function_.function &&
      (outline.name.empty() || !fits_constant_node(op->result()->type().dtype(), opset_)))
    metadata.emplace_back(kNodeKey, "");
  if (!metadata.empty()) op->set_metadata(std::move(metadata));
  if (op != block->back() && find_metadata(op->metadata(), kPinnedKey))
    block->back()->set_metadata({{kPinnedKey, kDisputed}});
  if (!outline.name.empty()) {
    op->set_name(std::string(outline.name));
    op->set_location(Location(outline.name));
    block->back()->set_location(Location(outline.name));
  }
  return true;
}

Op* NodeImporter::model_control_flow(Op* opaque) {
  const Opaque::Attributes& node = cast<Opaque>(opaque)->attributes();
  const auto has_graphs = [&](absl::Span<const char* const> names) {
    return std::equal(names.begin(), names.end(), node.values.begin(), node.values.end(),
                      [](const char* name, const auto& attribute) {
                        return attribute.first == name && attribute.second == graph_marker();
                      }) &&
           opaque->num_blocks() == names.size();
  };
  const bool is_swapped = has_graphs({"else_branch", "then_branch"});
  const bool is_if = node.name == "ai.onnx.If" && opaque->num_operands() == 1 &&
                     (is_swapped || has_graphs({"then_branch", "else_branch"}));
  const bool is_loop = node.name == "ai.onnx.Loop" && has_graphs({"body"});
  std::optional<AnyAttributes> attributes = scan_attributes(opaque, opset_);
  if (is_if || is_loop) attributes = AnyAttributes(is_if ? kind_of<If>() : kind_of<Loop>());
  if (!attributes || opset_ < kOldestOpset || opset_ > kNewestOpset) return opaque;

  OpManager& ops = opaque->manager();
  const std::vector<Value*> operands(opaque->operands().begin(), opaque->operands().end());
  Op* op = ops.create(*attributes, operands);
  opaque->parent()->append(op);
  const auto counterpart = [&](size_t index) { return op->block(is_swapped ? 1 - index : index); };
  for (size_t i = 0; i < op->num_blocks(); ++i) move_contents(opaque->block(i), counterpart(i));
  if (!assign_types(op, cache_).ok() || op->num_results() != opaque->num_results()) {
    for (size_t i = 0; i < op->num_blocks(); ++i) move_contents(counterpart(i), opaque->block(i));
    ops.erase(op);
    return opaque;
  }
  op->set_name(opaque->name());
  op->set_location(opaque->location());
  Metadata metadata = is_swapped ? with_blocks_swapped(opaque->metadata()) : opaque->metadata();
  erase_metadata(metadata, kOpsetKey);
  op->set_metadata(std::move(metadata));
  ops.erase(opaque);
  return op;
}

}  // namespace coco::internal::onnx
