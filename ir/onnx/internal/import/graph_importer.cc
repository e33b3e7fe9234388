#include "coco/ir/onnx/internal/import/graph_importer.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/located_status.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/internal/inference/refinement.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/onnx/internal/notes/carried_fields.h"
#include "coco/ir/onnx/internal/notes/declared_shapes.h"
#include "coco/ir/onnx/internal/notes/hidden_sizes.h"
#include "coco/ir/onnx/internal/proto/attributes.h"
#include "coco/ir/onnx/internal/proto/fields.h"
#include "coco/ir/onnx/internal/proto/types.h"

namespace coco::internal::onnx {
namespace {

template <class Holder>
absl::Status carry_to(Holder* holder, const Fields& fields, Proto proto, absl::string_view prefix) {
  if (fields.empty()) return absl::OkStatus();
  Metadata metadata = holder->metadata();
  COCO_RETURN_IF_ERROR(carry(fields, proto, prefix, metadata));
  holder->set_metadata(std::move(metadata));
  return absl::OkStatus();
}

// How many inputs the op gives its subgraphs, as far as coco knows.
size_t inputs_fed_by(const Op* holder) {
  const std::string& name = cast<Opaque>(holder)->attributes().name;
  if (name == "ai.onnx.If") return 0;
  return name == "ai.onnx.Loop" || name == "ai.onnx.Scan" ? holder->num_operands() : SIZE_MAX;
}

// For the inputs and outputs of a model, which must come back exactly as they were declared.
absl::Status carry_interface(absl::string_view type_proto, const Type& actual,
                             absl::string_view prefix, Metadata& metadata) {
  COCO_ASSIGN_OR_RETURN(const Type declared, read_type(type_proto));
  note_shape(declared, actual, prefix, metadata);
  return carry_declared_type(type_proto, with_noted_shape(actual, prefix, metadata), prefix,
                             metadata);
}

absl::Status note_declared_shape(absl::string_view type_proto, const Type& actual,
                                 absl::string_view prefix, Metadata& metadata) {
  if (actual.is_static()) return absl::OkStatus();
  COCO_ASSIGN_OR_RETURN(const Type declared, read_type(type_proto));
  note_shape(declared, actual, prefix, metadata);
  return absl::OkStatus();
}

absl::Status about(absl::string_view what, absl::string_view name, const absl::Status& status) {
  return status.ok() ? status : with_context(status, absl::StrCat(what, " ", quote(name)));
}

}  // namespace

GraphImporter::GraphImporter(const ImportContext& context, const ModelOutline& model)
    : context_(context),
      outline_(model.graph),
      graph_(std::make_shared<Graph>(std::string(outline_.name))),
      nodes_(context, model.opsets, function_) {}

GraphImporter::GraphImporter(const ImportContext& context, Specialization function)
    : context_(context),
      outline_(function.function->body),
      function_(std::move(function)),
      graph_(std::make_shared<Graph>()),
      nodes_(context, function_.function->opsets, function_) {}

absl::StatusOr<std::shared_ptr<Graph>> GraphImporter::resume() {
  if (scopes_.empty()) COCO_RETURN_IF_ERROR(open(outline_, graph_->body()));
  while (!scopes_.empty()) {
    const Scope& scope = scopes_.back();
    if (scope.next_node == scope.outline->nodes.size()) {
      COCO_RETURN_IF_ERROR(locate(close()));
      continue;
    }
    const absl::StatusOr<bool> has_advanced = advance(scope.outline->nodes[scope.next_node]);
    if (!has_advanced.ok()) return locate(has_advanced.status());
    if (!*has_advanced) return nullptr;
  }
  hide_contradictory_sizes(*graph_, nodes_.opset());
  if (!function_.function)
    COCO_RETURN_IF_ERROR(carry(outline_.notes, Proto::kGraph, kOfGraph, metadata_));
  if (has_value_info_) metadata_.emplace_back(kValueInfoKey, "");
  graph_->set_metadata(std::move(metadata_));
  return graph_;
}

absl::Status GraphImporter::locate(absl::Status problem) const {
  for (auto scope = scopes_.rbegin(); !problem.ok() && scope != scopes_.rend(); ++scope) {
    if (scope->next_node == scope->outline->nodes.size()) continue;
    const NodeOutline& node = scope->outline->nodes[scope->next_node];
    problem = with_context(problem, node.describe());
    if (!node.name.empty() && !location_of(problem).is_known())
      problem = with_location(problem, Location(node.name));
  }
  return problem;
}

absl::Status GraphImporter::tolerate(const absl::Status& breach, absl::string_view outcome) const {
  if (breach.ok() || context_.options.strict) return breach;
  if (context_.options.warn)
    context_.options.warn(absl::StrCat(locate(breach).message(), "; ", outcome));
  return absl::OkStatus();
}

absl::Status GraphImporter::open(const GraphOutline& outline, Block* block) {
  scopes_.push_back({&outline, block});
  Scope& scope = scopes_.back();
  scope.next_node = outline.nodes.size();  // So that errors are not put down to the first.
  scope.values.reserve(outline.nodes.size() + outline.initializers.size());
  for (const ValueOutline& value : outline.value_info) scope.declared[value.name] = &value;
  for (const ValueOutline& value : outline.outputs) scope.output_types[value.name] = value.type;
  has_value_info_ |= !outline.value_info.empty();
  for (const absl::string_view name : outline.repeated_initializers) {
    COCO_RETURN_IF_ERROR(
        tolerate(error("two initializers are named ", quote(name)), "the last one counts"));
  }
  COCO_RETURN_IF_ERROR(add_inputs());
  for (const InitializerOutline& initializer : outline.initializers)
    COCO_RETURN_IF_ERROR(about("initializer", initializer.name, add_initializer(initializer)));
  scope.next_node = 0;
  return absl::OkStatus();
}

absl::Status GraphImporter::add_inputs() {
  Scope& scope = scopes_.back();
  const std::vector<ValueOutline>& inputs = scope.outline->inputs;
  // Until IR version 4 every initializer had to be listed as an input, and was a constant. Some
  // exporters still list those of a subgraph, where nothing feeds them.
  absl::flat_hash_set<absl::string_view> constants;
  if (context_.ir_version < 4 ||
      (!is_outermost() && inputs.size() > inputs_fed_by(scope.block->parent()))) {
    for (const InitializerOutline& tensor : scope.outline->initializers)
      constants.insert(tensor.name);
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    const ValueOutline& input = inputs[i];
    if (constants.contains(input.name)) {
      scope.declared[input.name] = &input;
      continue;
    }
    if (!scope.values.emplace(input.name, nullptr).second)
      return error("two inputs are named ", quote(input.name));
    const bool is_parameter = function_.function && is_outermost();
    if (is_parameter && (i >= function_.inputs.size() || !function_.inputs[i])) continue;
    COCO_RETURN_IF_ERROR(about("input", input.name, add_input(input, i)));
  }
  return absl::OkStatus();
}

absl::Status GraphImporter::add_input(const ValueOutline& input, size_t index) {
  const Scope& scope = scopes_.back();
  COCO_ASSIGN_OR_RETURN(const Type declared, read_type(input.type));
  Type type;
  if (!is_outermost()) {
    std::optional<Type> guess = loops_.guess(*scope.outline, scope.block, declared);
    if (nodes_.opset() >= kFirstOpsetOfScan && !guess) guess = scan_argument_type(scope.block);
    type = guess ? refine(without_shape(declared), *guess) : believed(declared);
  } else if (function_.function) {
    type = *function_.inputs[index];
  } else {
    // Runtimes check the shape of a tensor that they are given, but not of one in a sequence.
    type = declared.is_tensor() ? declared : believed(declared);
  }
  Value* value = scope.block->add_argument(type);
  COCO_RETURN_IF_ERROR(define(input.name, value));
  Metadata metadata;
  COCO_RETURN_IF_ERROR(carry(input.notes, Proto::kValueInfo, kOwn, metadata));
  if (is_outermost()) {
    COCO_RETURN_IF_ERROR(carry_interface(input.type, type, kOwn, metadata));
  } else {
    note_shape(declared, type, kOwn, metadata);
  }
  value->set_metadata(std::move(metadata));
  return absl::OkStatus();
}

absl::Status GraphImporter::add_initializer(const InitializerOutline& initializer) {
  Scope& scope = scopes_.back();
  COCO_ASSIGN_OR_RETURN(const Message proto, Message::parse(initializer.proto));
  const Carrier carrier = initializer.is_sparse ? Carrier::kSparse : Carrier::kTensor;
  Tensor tensor;
  if (!initializer.is_sparse) {
    COCO_ASSIGN_OR_RETURN(tensor, read_tensor(proto, context_.source));
  }
  if (const auto input = scope.values.find(initializer.name); input != scope.values.end()) {
    // The graph keeps it as it is, as it does any field that coco does not know.
    if (!tensor || !is_outermost()) {
      Output field;
      field.add_bytes(initializer.is_sparse ? InGraph::kSparseInitializer : InGraph::kInitializer,
                      with_embedded_data(carrier, initializer.proto, context_.source)
                          .value_or(std::string(initializer.proto)));
      const std::string encoded = field.to_string();
      const Fields fields = {Field{0, false, 0, "", encoded}};
      Op* holder = scope.block->parent();
      return holder ? carry_to(holder, fields, Proto::kGraph, of_block(holder->num_blocks() - 1))
                    : carry(fields, Proto::kGraph, kOfGraph, metadata_);
    }
    graph_->set_input_default(input->second->index(), tensor);
    return carry_to(input->second, tensor_notes(proto), Proto::kTensor, kOfTensor);
  }

  Op* op = nullptr;
  if (tensor) {
    op = graph_->manager().create<Constant>({}, {tensor}, tensor.type());
    COCO_RETURN_IF_ERROR(carry_to(op->result(), tensor_notes(proto), Proto::kTensor, kOfTensor));
  } else {
    COCO_ASSIGN_OR_RETURN(const Attribute bytes,
                          carried_bytes(carrier, initializer.proto, context_.source));
    op = graph_->manager().create<Opaque>(
        {}, {initializer.is_sparse ? kSparseInitializer : kOtherInitializer, {{"value", bytes}}});
    op->add_result({});
  }
  scope.block->append(op);
  return define(initializer.name, op->result());
}

absl::Status GraphImporter::close() {
  const Scope& scope = scopes_.back();
  Op* holder = scope.block->parent();
  Metadata metadata = holder ? holder->metadata() : Metadata();
  for (const ValueOutline& output : scope.outline->outputs)
    COCO_RETURN_IF_ERROR(about("output", output.name, add_output(output, metadata)));
  if (holder) {
    const std::string prefix = of_block(holder->num_blocks() - 1);
    if (!scope.outline->name.empty()) metadata.emplace_back(prefix + "name", scope.outline->name);
    COCO_RETURN_IF_ERROR(carry(scope.outline->notes, Proto::kGraph, prefix, metadata));
    holder->set_metadata(std::move(metadata));
  }
  scopes_.pop_back();
  return absl::OkStatus();
}

absl::Status GraphImporter::add_output(const ValueOutline& output, Metadata& of_holder) {
  Block* block = scopes_.back().block;
  COCO_ASSIGN_OR_RETURN(Value * value, find(output.name));
  if (!value) return error("it is absent, expected a value");
  if (Op* holder = block->parent()) {
    const std::string prefix = of_block_output(holder->num_blocks() - 1, block->num_outputs());
    COCO_RETURN_IF_ERROR(note_declared_shape(output.type, value->type(), prefix, of_holder));
    block->add_output(value);
    return carry_to(value, output.notes, Proto::kValueInfo, kOwn);
  }
  const auto is_output = [&](const Use* use) { return use->output_of() == block; };
  if (std::any_of(value->uses().begin(), value->uses().end(), is_output)) {
    block->add_output(value);  // coco's outputs have distinct names.
    if (!find_metadata(metadata_, kRepeatsOutputsKey))
      metadata_.emplace_back(kRepeatsOutputsKey, "");
    return absl::OkStatus();
  }
  block->add_output(std::string(output.name), value);
  const std::string prefix = of_output(output.name);
  COCO_RETURN_IF_ERROR(carry(output.notes, Proto::kValueInfo, prefix, metadata_));
  return carry_interface(output.type, value->type(), prefix, metadata_);
}

absl::StatusOr<bool> GraphImporter::advance(const NodeOutline& node) {
  Scope& scope = scopes_.back();
  NodeImporter::Results results;
  if (!scope.holder) {
    absl::InlinedVector<Value*, 4> operands;
    for (const absl::string_view name : node.inputs) {
      COCO_ASSIGN_OR_RETURN(operands.emplace_back(), find(name));
    }
    COCO_ASSIGN_OR_RETURN(const bool is_done, nodes_.import(node, operands, scope.block, results));
    if (!is_done) return false;
    COCO_RETURN_IF_ERROR(tolerate(nodes_.breach(), "the node is kept as an opaque op"));
    scope.subgraphs.clear();
    for (const AttributeOutline& attribute : node.attributes) {
      for (const GraphOutline& nested : attribute.graphs) scope.subgraphs.push_back(&nested);
    }
    if (!scope.subgraphs.empty()) scope.holder = scope.block->back();
  }
  if (Op* holder = scope.holder) {
    if (const size_t done = holder->num_blocks(); done < scope.subgraphs.size()) {
      COCO_RETURN_IF_ERROR(open(*scope.subgraphs[done], holder->add_block()));
      return true;
    }
    scope.holder = nullptr;
    if (!loops_.confirm(*scope.subgraphs[0], holder->block(0))) {
      graph_->manager().erase(holder);
      return true;  // To start on this node again.
    }
    Op* op = nodes_.model_control_flow(holder);
    results.assign(op->results().begin(), op->results().end());
  }
  for (size_t i = 0; i < std::min(node.outputs.size(), results.size()); ++i) {
    if (!node.outputs[i].empty()) COCO_RETURN_IF_ERROR(define(node.outputs[i], results[i]));
  }
  ++scope.next_node;
  return true;
}

absl::Status GraphImporter::define(absl::string_view name, Value* value) {
  Scope& scope = scopes_.back();
  scope.values[name] = value;
  value->set_name(std::string(name));
  if (!value->producer()) return absl::OkStatus();
  if (const auto output = scope.output_types.find(name); output != scope.output_types.end())
    COCO_RETURN_IF_ERROR(about("output", name, declare(value, output->second)));
  const auto found = scope.declared.find(name);
  if (found == scope.declared.end()) return absl::OkStatus();
  const ValueOutline& info = *found->second;
  COCO_RETURN_IF_ERROR(about("value", name, declare(value, info.type)));
  Metadata metadata = value->metadata();
  COCO_RETURN_IF_ERROR(note_declared_shape(info.type, value->type(), kOwn, metadata));
  COCO_RETURN_IF_ERROR(carry(info.notes, Proto::kValueInfo, kOwn, metadata));
  if (!metadata.empty()) value->set_metadata(std::move(metadata));
  return absl::OkStatus();
}

// What inference knows stands, and the declaration gives the rest as far as it is believed.
absl::Status GraphImporter::declare(Value* value, absl::string_view type_proto) const {
  if (value->type().is_static() && value->type().dtype() != DType::kUnknown)
    return absl::OkStatus();
  COCO_ASSIGN_OR_RETURN(const Type declared, read_type(type_proto));
  const Type type = refine(value->type(), believed(declared));
  if (type.validate().ok()) value->set_type(type);
  return absl::OkStatus();
}

// Never the shape in a sequence, whose elements may differ where a declaration tells of the first.
Type GraphImporter::believed(const Type& declared) const {
  return context_.options.trust_declared_shapes && declared.is_tensor() ? declared
                                                                        : without_shape(declared);
}

absl::StatusOr<Value*> GraphImporter::find(absl::string_view name) const {
  if (name.empty()) return nullptr;
  for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
    if (const auto found = scope->values.find(name); found != scope->values.end())
      return found->second;
  }
  return error(quote(name), " is not defined by any input, initializer or node");
}

}  // namespace coco::internal::onnx
