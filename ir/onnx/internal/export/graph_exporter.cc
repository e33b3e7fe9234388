#include "coco/ir/onnx/internal/export/graph_exporter.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/internal/structure/access.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/onnx/internal/export/repeated_layers.h"
#include "coco/ir/onnx/internal/export/unique_names.h"
#include "coco/ir/onnx/internal/export/value_names.h"
#include "coco/ir/onnx/internal/notes/carried_fields.h"
#include "coco/ir/onnx/internal/notes/declared_shapes.h"
#include "coco/ir/onnx/internal/notes/hidden_sizes.h"
#include "coco/ir/onnx/internal/operators/op_to_node.h"
#include "coco/ir/onnx/internal/proto/attributes.h"
#include "coco/ir/onnx/internal/proto/fields.h"
#include "coco/ir/onnx/internal/proto/tensors.h"
#include "coco/ir/onnx/internal/proto/types.h"
#include "coco/ir/ops/call.h"
#include "coco/ir/ops/control_flow.h"
#include "coco/ir/ops/internal/operands/parameter_operands.h"
#include "coco/ir/ops/quantization_notes.h"
#include "coco/ir/ops/scan.h"

namespace coco::internal::onnx {
namespace {

NodeType split_name(absl::string_view name, const Metadata& metadata) {
  const std::string* op_type = find_metadata(metadata, kOpTypeKey);
  const std::string* overload = find_metadata(metadata, kOverloadKey);
  const size_t dot = op_type && absl::EndsWith(name, "." + *op_type)
                         ? name.size() - op_type->size() - 1
                         : name.rfind('.');
  const absl::string_view domain = dot == absl::string_view::npos ? "" : name.substr(0, dot);
  return {std::string(domain == kDefaultDomain ? "" : domain), std::string(name.substr(dot + 1)),
          overload ? *overload : ""};
}

bool has_declaration(const Type& type, const Metadata& metadata, absl::string_view prefix) {
  return can_declare(type) || find_metadata(metadata, absl::StrCat(prefix, "type"));
}

// Adds a ValueInfoProto to `list`.
absl::Status declare(Output& list, uint32_t field, absl::string_view name, const Type& type,
                     const Metadata& metadata, absl::string_view prefix) {
  Output info;
  info.add_bytes(InValueInfo::kName, name);
  if (has_declaration(type, metadata, prefix)) {
    COCO_ASSIGN_OR_RETURN(
        const Output proto,
        restore_declared_type(with_noted_shape(type, prefix, metadata), prefix, metadata));
    info.add_message(InValueInfo::kType, proto);
  }
  COCO_RETURN_IF_ERROR(restore(metadata, Proto::kValueInfo, prefix, info));
  list.add_message(field, info);
  return absl::OkStatus();
}

// Null unless it has integers or bools that doubles hold exactly.
Tensor as_exact_doubles(const Tensor& tensor) {
  if (!kIntegerTypes.contains(tensor.dtype()) && tensor.dtype() != DType::kBool) return {};
  const std::vector<double> numbers = numbers_in(tensor);
  const auto is_exact = [](double number) { return std::abs(number) < 0x1p53; };
  return std::all_of(numbers.begin(), numbers.end(), is_exact)
             ? Tensor::of<double>(tensor.shape(), numbers)
             : Tensor();
}

class GraphExporter {
 public:
  GraphExporter(const Graph& graph, Role role, int64_t opset, const ExportContext& context)
      : graph_(graph),
        is_function_(role == Role::kFunction),
        declares_values_((context.declares_inner_types && !is_function_) ||
                         find_metadata(graph.metadata(), kValueInfoKey)),
        repeats_outputs_(find_metadata(graph.metadata(), kRepeatsOutputsKey)),
        hides_sizes_(has_hidden_sizes(graph, opset)),
        opset_(opset),
        context_(context),
        names_(graph, is_function_),
        values_(graph.manager()) {}

  absl::StatusOr<ExportedGraph> run() && {
    COCO_ASSIGN_OR_RETURN(Output fields, write_block(graph_.body()));
    return ExportedGraph{std::move(fields), std::move(domains_)};
  }

 private:
  // A GraphProto or a FunctionProto, in the order of its parts.
  struct Scope {
    const Block* block;
    size_t position;
    bool has_initializers;
    OutputNotes output_notes;
    Names node_names{};
    std::vector<absl::string_view> output_names{};
    absl::flat_hash_set<absl::string_view> taken_outputs{};
    Output nodes{}, initializers{}, inputs{}, outputs{}, value_info{};
  };
  // All that is the same in the nodes of a repeated layer.
  struct Layer {
    NodeType type;
    size_t num_inputs;
    Output details;
  };
  struct ValueState {
    Scope* waits_in = nullptr;  // For a constant that is not written yet.
    bool is_read = false;
  };

  bool is_outermost(const Scope& scope) const { return scope.block == graph_.body(); }
  bool is_function(const Scope& scope) const { return is_function_ && is_outermost(scope); }

  // What is declared of an inner value.
  Type shown_type(const Value* value) const {
    return hides_sizes_ ? without_shape(value->type()) : value->type();
  }

  // `position` is its index among its op's blocks.
  absl::StatusOr<Output> write_block(const Block* block, size_t position = 0) {
    const bool is_main = block == graph_.body() && !is_function_;
    // Until IR version 4 an initializer is also an input, which a subgraph has no room for.
    Scope scope{block, position, is_main || (block != graph_.body() && context_.ir_version >= 4),
                OutputNotes(block->parent() ? block->parent()->metadata() : graph_.metadata())};
    COCO_ASSIGN_OR_RETURN(scope.output_names, names_.enter(block));
    scope.taken_outputs.insert(scope.output_names.begin(), scope.output_names.end());
    for (const Value* argument : block->arguments())
      COCO_RETURN_IF_ERROR(write_input(scope, argument));
    for (const Op* op = block->front(); op; op = op->next()) {
      const Op* extras = extras_of(op, opset_);
      const absl::Status status = write_op(scope, op, extras);
      if (!status.ok()) return error_at(op, status);
      if (extras) op = extras;
    }
    for (size_t i = 0; i < block->num_outputs(); ++i) COCO_RETURN_IF_ERROR(write_output(scope, i));
    for (const Op* op : block->ops()) COCO_RETURN_IF_ERROR(finish_values(scope, op));
    names_.leave();
    for (const Output* part :
         {&scope.initializers, &scope.inputs, &scope.outputs, &scope.value_info})
      scope.nodes.append(*part);
    return std::move(scope.nodes);
  }

  absl::Status write_input(Scope& scope, const Value* input) {
    const absl::string_view name = names_.of(input);
    if (is_function(scope)) {
      scope.inputs.add_bytes(InFunction::kInput, name);
      return absl::OkStatus();
    }
    if (is_outermost(scope) && graph_.input_default(input->index())) {
      if (context_.ir_version < 4)
        return error("the default of ", quote(name), " needs IR version 4");
      COCO_RETURN_IF_ERROR(
          write_initializer(scope, name, graph_.input_default(input->index()), input->metadata()));
    }
    if (is_outermost(scope) && !has_declaration(input->type(), input->metadata(), kOwn)) {
      return error("input ", quote(name), " is ", input->type().to_string(),
                   ", expected an element type");
    }
    const bool is_carried = !is_outermost(scope) && isa<Loop>(scope.block->parent()) &&
                            input->index() >= Loop::kFirstCarried;
    return declare(scope.inputs, InGraph::kInput, name,
                   is_carried ? shown_type(input) : input->type(), input->metadata(), kOwn);
  }

  // An output comes from its own graph, and in a function from a node.
  bool may_be_output(const Scope& scope, const Value* value) const {
    if (value->block() != scope.block) return false;
    const Op* holder = scope.block->parent();
    // ONNX Runtime's Scan gives only what a node has written.
    if (isa<Scan>(holder)) return value->producer() && !isa<Constant>(value->producer());
    // It counts a Loop's iterations in one buffer, which an output may not share.
    if (isa<Loop>(holder) && value == scope.block->argument(0)) return false;
    return value->producer() || !is_function(scope);
  }

  absl::Status write_output(Scope& scope, size_t index) {
    const Value* value = scope.block->output(index);
    COCO_ASSIGN_OR_RETURN(const absl::string_view source, read(value));
    absl::string_view& name = scope.output_names[index];
    if (name.empty()) {
      const bool may_repeat = is_outermost(scope) && repeats_outputs_;
      const bool is_free = may_repeat || !scope.taken_outputs.contains(source);
      name = may_be_output(scope, value) && is_free ? source : names_.make(source);
      scope.taken_outputs.insert(name);
    }
    if (name != source) COCO_RETURN_IF_ERROR(write_copy(scope, value->type(), source, name));
    if (is_function(scope)) {
      scope.outputs.add_bytes(InFunction::kOutput, name);
      return absl::OkStatus();
    }
    const std::string prefix =
        is_outermost(scope) ? of_output(name) : of_block_output(scope.position, index);
    const Metadata& notes = scope.output_notes.at(prefix);
    if (is_outermost(scope)) {
      if (name != source && noted_quantization(value)) {
        COCO_RETURN_IF_ERROR(declare(scope.value_info, InGraph::kValueInfo, name, shown_type(value),
                                     Access::metadata(value), kOwn));
      }
      Type type = with_noted_shape(shown_type(value), prefix, notes);
      // An output needs a rank. An inner value that has become one may have had its own declared.
      if (!type.has_rank()) type = with_noted_shape(value->type(), kOwn, Access::metadata(value));
      return declare(scope.outputs, InGraph::kOutput, name, type, notes, prefix);
    }
    // ONNX's inference may take the rank of one branch for that of the If.
    const Op* holder = scope.block->parent();
    const bool is_lone_rank =
        isa<If>(holder) && value->type().has_rank() && !holder->result(index)->type().has_rank();
    const Type type = with_noted_shape(
        is_lone_rank ? without_shape(value->type()) : shown_type(value), prefix, notes);
    return declare(scope.outputs, InGraph::kOutput, name, type, Access::metadata(value), kOwn);
  }

  absl::Status write_copy(Scope& scope, const Type& type, absl::string_view from,
                          absl::string_view to) {
    const auto add = [&](const char* op_type, absl::Span<const absl::string_view> inputs,
                         absl::string_view output) {
      Output node;
      for (const absl::string_view input : inputs) node.add_bytes(InNode::kInput, input);
      node.add_bytes(InNode::kOutput, output);
      add_node(scope, {"", op_type}, node);
    };
    if (type.kind() != Type::Kind::kSequence || opset_ >= 14) {
      add("Identity", {from}, to);
      return absl::OkStatus();
    }
    // That Identity takes only tensors, so the sequence gains an element and loses it again.
    const DType dtype = type.element().dtype();
    COCO_ASSIGN_OR_RETURN(const Tensor empty, dtype == DType::kString ? Tensor::of_strings({0}, {})
                                                                      : Tensor::zeros(dtype, {0}));
    COCO_ASSIGN_OR_RETURN(const absl::string_view element, write_literal(scope, empty));
    const absl::string_view longer = names_.make(from);
    add("SequenceInsert", {from, element}, longer);
    add("SequenceErase", {longer}, to);
    return absl::OkStatus();
  }

  // Writes the initializers, now that it is known which became attributes, and the inner types.
  absl::Status finish_values(Scope& scope, const Op* op) {
    for (const Value* value : op->results()) {
      const ValueState& state = values_[value];
      if (state.waits_in && !state.is_read && value->has_uses()) continue;
      if (state.waits_in) COCO_RETURN_IF_ERROR(write_constant(scope, op, scope.has_initializers));
      const auto is_output = [&](const Use* use) { return use->output_of() == scope.block; };
      const bool is_declared =
          !is_function(scope) && std::any_of(value->uses().begin(), value->uses().end(), is_output);
      const bool has_wanted_type =
          isa<Opaque>(op) || (declares_values_ && value->has_uses() && !isa<Constant>(op));
      const bool has_notes =
          std::any_of(Access::metadata(value).begin(), Access::metadata(value).end(),
                      [](const auto& entry) { return !absl::StartsWith(entry.first, kOfTensor); });
      const bool is_needed = has_wanted_type && !is_declared && can_declare(value->type());
      const bool carries_notes = has_notes && (is_outermost(scope) || !is_declared);
      if (names_.of(value).empty() || (!is_needed && !carries_notes)) continue;
      if (is_function(scope) && context_.ir_version < 10) continue;
      COCO_RETURN_IF_ERROR(declare(
          scope.value_info,
          is_function(scope) ? uint32_t{InFunction::kValueInfo} : uint32_t{InGraph::kValueInfo},
          names_.of(value), shown_type(value), Access::metadata(value), kOwn));
    }
    return absl::OkStatus();
  }

  // The value's name, for a node that reads it.
  absl::StatusOr<absl::string_view> read(const Value* value) {
    ValueState& state = values_[value];
    state.is_read = true;
    if (state.waits_in && !state.waits_in->has_initializers)
      COCO_RETURN_IF_ERROR(write_constant(*state.waits_in, value->producer(), false));
    return names_.of(value);
  }

  absl::Status write_initializer(Scope& scope, absl::string_view name, const Tensor& tensor,
                                 const Metadata& metadata) const {
    Output proto = write_tensor(tensor, context_.external);
    proto.add_bytes(InTensor::kName, name);
    COCO_RETURN_IF_ERROR(restore(metadata, Proto::kTensor, kOfTensor, proto));
    scope.initializers.add_message(InGraph::kInitializer, proto);
    if (context_.ir_version >= 4) return absl::OkStatus();
    return declare(scope.inputs, InGraph::kInput, name, tensor.type(), {}, kOwn);
  }

  absl::Status write_constant(Scope& scope, const Op* op, bool as_initializer) {
    values_[op->result()].waits_in = nullptr;
    const absl::string_view name = names_.of(op->result());
    const Tensor& tensor = *constant_of(op->result());
    if (as_initializer)
      return write_initializer(scope, name, tensor, Access::metadata(op->result()));
    const auto holding = [](const Tensor& value) { return Node{"", {}, {{"value", value}}}; };
    const bool fits =
        fits_constant_node(tensor.dtype(), opset_) || find_metadata(Access::metadata(op), kNodeKey);
    const Tensor floats = fits ? Tensor() : as_exact_doubles(tensor);
    if (!floats) return write_node(scope, op, {"", "Constant"}, holding(tensor), {name}).status();
    const Node cast{"", {{nullptr, floats}}, {{"to", static_cast<int64_t>(tensor.dtype())}}};
    return write_node(scope, op, {"", "Cast"}, cast, {name}).status();
  }

  // A constant that the opset needs and the graph lacks.
  absl::StatusOr<absl::string_view> write_literal(Scope& scope, const Tensor& tensor) {
    const absl::string_view name = names_.make("Constant");
    COCO_RETURN_IF_ERROR(scope.has_initializers ? write_initializer(scope, name, tensor, {})
                                                : write_node(scope, nullptr, {"", "Constant"},
                                                             {"", {}, {{"value", tensor}}}, {name})
                                                      .status());
    return name;
  }

  absl::Status write_op(Scope& scope, const Op* op, const Op* extras) {
    if (isa<Constant>(op)) {
      const bool looks_like_node =
          !Access::name(op).empty() && fits_constant_node(op->result()->type().dtype(), opset_);
      if (context_.keeps_constant_nodes &&
          (looks_like_node || find_metadata(Access::metadata(op), kNodeKey)))
        return write_constant(scope, op, false);
      values_[op->result()].waits_in = &scope;
      return absl::OkStatus();
    }
    if (const uint32_t field = initializer_field(op)) {
      if (names_.of(op->result()) != op->result()->name() || is_function(scope))
        return error("it cannot be renamed or moved to a function");
      scope.initializers.add_tensor_bytes(
          field, *bytes_carried_by(cast<Opaque>(op)->attributes().values[0].second));
      return absl::OkStatus();
    }

    if (const Layer* layer = extras ? nullptr : layers_.find(op)) {
      absl::InlinedVector<Node::Input, 4> inputs(layer->num_inputs);
      for (size_t i = 0; i < inputs.size(); ++i) inputs[i].value = op->operand(i);
      COCO_ASSIGN_OR_RETURN(Output out, write_ports(scope, op, inputs, {names_.of(op->result())}));
      out.append(layer->details);
      add_node(scope, layer->type, out);
      return absl::OkStatus();
    }

    NodeType type;
    COCO_ASSIGN_OR_RETURN(const Node node, spell(op, extras, type));
    absl::InlinedVector<absl::string_view, 2> outputs;
    for (const Op* source : {op, extras}) {
      for (size_t i = 0; source && i < source->num_results(); ++i)
        outputs.push_back(names_.of(source->result(i)));
    }
    // An op that gives only the later outputs.
    if (outputs.size() < node.num_outputs) outputs.insert(outputs.begin(), names_.make("unused"));
    outputs.resize(node.num_outputs);
    for (size_t i = 0; node.absent_outputs != 0 && i < outputs.size(); ++i) {
      if ((node.absent_outputs >> i & 1) != 0) outputs[i] = "";
    }
    COCO_ASSIGN_OR_RETURN(Output details, write_node(scope, op, type, node, outputs));
    if (!extras && node.is_general && outputs.size() == 1)
      layers_.keep(op, {std::move(type), node.inputs.size(), std::move(details)});
    return absl::OkStatus();
  }

  absl::StatusOr<Node> spell(const Op* op, const Op* extras, NodeType& type) const {
    Node node{"", {}, {}, op->num_results()};
    if (const auto* opaque = dyn_cast<Opaque>(op)) {
      type = split_name(opaque->attributes().name, Access::metadata(op));
      node.attributes = opaque->attributes().values;
    } else if (const auto* call = dyn_cast<Call>(op)) {
      type = context_.callees.at(call->attributes().callee);
    } else if (isa<If>(op)) {
      type = {"", "If"};
      node.attributes = {{"then_branch", graph_marker()}, {"else_branch", graph_marker()}};
    } else if (isa<Loop>(op)) {
      type = {"", "Loop"};
      node.attributes = {{"body", graph_marker()}};
    } else if (const auto* scan = dyn_cast<Scan>(op)) {
      if (opset_ < kFirstOpsetOfScan) return error("Scan needs opset ", kFirstOpsetOfScan);
      type = {"", "Scan"};
      node.attributes = op->any_attributes().list_changed();
      node.take("num_scan_inputs");
      node.attributes.emplace_back("num_scan_inputs", scan->attributes().num_scan_inputs);
      node.attributes.emplace_back("body", graph_marker());
    } else if (!op->kind().is_builtin()) {
      type = split_name(op->kind().name, {});
      for (auto& attribute : op->any_attributes().list()) {
        if (!attribute.second.is_none()) node.attributes.push_back(std::move(attribute));
      }
    } else {
      COCO_ASSIGN_OR_RETURN(node, op_to_node(op, extras, opset_));
      type = {"", std::string(node.op_type)};
      return node;
    }
    for (const Value* operand : op->operands()) node.inputs.push_back({operand});
    return node;
  }

  // `op` gives the name, the notes and the blocks, unless it is null. Returns the node's details.
  absl::StatusOr<Output> write_node(Scope& scope, const Op* op, const NodeType& type,
                                    const Node& node, absl::Span<const absl::string_view> outputs) {
    COCO_ASSIGN_OR_RETURN(Output out, write_ports(scope, op, node.inputs, outputs));
    COCO_ASSIGN_OR_RETURN(Output details, write_details(op, node));
    out.append(details);
    add_node(scope, type, out);
    return details;
  }

  // The names of a node's inputs and outputs, and its own.
  absl::StatusOr<Output> write_ports(Scope& scope, const Op* op,
                                     absl::Span<const Node::Input> inputs,
                                     absl::Span<const absl::string_view> outputs) {
    Output out;
    for (const Node::Input& input : inputs) {
      COCO_ASSIGN_OR_RETURN(const absl::string_view name, input.value ? read(input.value)
                                                          : input.literal
                                                              ? write_literal(scope, input.literal)
                                                              : absl::string_view());
      out.add_bytes(InNode::kInput, name);
    }
    for (const absl::string_view name : outputs) out.add_bytes(InNode::kOutput, name);
    if (const absl::string_view name = op ? Access::name(op) : ""; !name.empty())
      out.add_bytes(InNode::kName, scope.node_names.claim_or_make(name));
    return out;
  }

  // A node's attributes and notes.
  absl::StatusOr<Output> write_details(const Op* op, const Node& node) {
    Output out;
    const Metadata none;
    const Metadata& metadata = op ? Access::metadata(op) : none;
    size_t blocks = 0;
    const auto next_graph = [&] { return write_subgraph(op, blocks++); };
    const AttributeWriter writer{metadata, context_.external, next_graph};
    for (const auto& [name, value] : node.attributes) {
      COCO_ASSIGN_OR_RETURN(const Output attribute, writer.write(name, value));
      out.add_message(InNode::kAttribute, attribute);
    }
    if (op && blocks != op->num_blocks())
      return error("it has ", count_of(op->num_blocks(), "block"), ", but attributes for ", blocks);
    if (const auto* call = dyn_cast<Call>(op); call && !call->attributes().target.empty())
      COCO_RETURN_IF_ERROR(
          restore({{kTargetKey, call->attributes().target}}, Proto::kNode, kOwn, out));
    COCO_RETURN_IF_ERROR(restore(metadata, Proto::kNode, kOwn, out));
    return out;
  }

  void add_node(Scope& scope, const NodeType& type, Output& node) {
    node.add_bytes(InNode::kOpType, type.op_type);
    if (!type.domain.empty()) node.add_bytes(InNode::kDomain, type.domain);
    if (!type.overload.empty()) node.add_bytes(InNode::kOverload, type.overload);
    if (known_domains_.insert(type.domain).second) domains_.push_back(type.domain);
    scope.nodes.add_message(
        is_function(scope) ? uint32_t{InFunction::kNode} : uint32_t{InGraph::kNode}, node);
  }

  absl::StatusOr<Output> write_subgraph(const Op* op, size_t index) {
    if (index == op->num_blocks()) return error("it has an attribute for a block that it lacks");
    COCO_ASSIGN_OR_RETURN(Output graph, write_block(op->block(index), index));
    const std::string prefix = of_block(index);
    const std::string* name = find_metadata(Access::metadata(op), prefix + "name");
    graph.add_bytes(InGraph::kName, name ? *name : absl::StrCat("block_", index));
    COCO_RETURN_IF_ERROR(restore(Access::metadata(op), Proto::kGraph, prefix, graph));
    return graph;
  }

  const Graph& graph_;
  const bool is_function_;
  const bool declares_values_;
  const bool repeats_outputs_;
  const bool hides_sizes_;
  const int64_t opset_;
  const ExportContext& context_;
  ValueNames names_;
  ValueArray<ValueState> values_;
  RepeatedLayers<Layer> layers_;
  std::vector<std::string> domains_;
  absl::flat_hash_set<std::string> known_domains_;
};

}  // namespace

absl::StatusOr<ExportedGraph> export_graph(const Graph& graph, Role role, int64_t opset,
                                           const ExportContext& context) {
  return GraphExporter(graph, role, opset, context).run();
}

}  // namespace coco::internal::onnx
