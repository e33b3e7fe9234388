#include "coco/ir/onnx/internal/proto/model_outline.h"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/located_status.h"
#include "coco/core/status.h"
#include "coco/ir/graph/block.h"
#include "coco/ir/onnx/internal/import/node_order.h"
#include "coco/ir/onnx/internal/proto/fields.h"

namespace coco::internal::onnx {
namespace {

absl::Status read_graph(absl::string_view proto, int depth, GraphOutline& graph);

absl::string_view plain_domain(absl::string_view domain) {
  return domain == "ai.onnx" ? "" : domain;
}

// Parses a message in which the fields with those numbers are strings or messages.
absl::StatusOr<Message> parse_with_bytes(absl::string_view proto,
                                         std::initializer_list<uint32_t> numbers) {
  absl::StatusOr<Message> message = Message::parse(proto);
  if (!message.ok()) return message;
  for (const Field& field : *message) {
    if (field.has_bytes || std::count(numbers.begin(), numbers.end(), field.number) == 0) continue;
    return error("field ", field.number, " is a number, expected bytes, so the data is damaged");
  }
  return message;
}

absl::Status read_opset(absl::string_view proto, Opsets& opsets) {
  COCO_ASSIGN_OR_RETURN(const Message message, Message::parse(proto));
  const absl::string_view domain = plain_domain(message.bytes(InOpset::kDomain));
  const int64_t version = message.integer(InOpset::kVersion);
  opsets.emplace_back(domain, version);
  return absl::OkStatus();
}

// Of several for one domain, the last counts, as in ONNX's checker. It takes the first one's place.
void merge_repeated(Opsets& opsets) {
  absl::flat_hash_map<absl::string_view, size_t> places;
  for (const auto& [domain, version] : std::exchange(opsets, {})) {
    const auto [place, is_new] = places.emplace(domain, opsets.size());
    if (is_new) opsets.emplace_back(domain, 0);
    opsets[place->second].second = version;
  }
}

absl::Status read_attribute(absl::string_view proto, int depth, AttributeOutline& attribute) {
  COCO_ASSIGN_OR_RETURN(const Message message, Message::parse(proto));
  attribute.name = message.bytes(InAttribute::kName);
  attribute.reference = message.bytes(InAttribute::kReference);
  attribute.proto = proto;
  for (const Field& field : message) {
    if (field.number != InAttribute::kGraph && field.number != InAttribute::kGraphs) continue;
    if (depth == kMaxBlockDepth) return error("graphs are nested more than ", depth, " deep");
    COCO_RETURN_IF_ERROR(read_graph(field.bytes, depth + 1, attribute.graphs.emplace_back()));
  }
  return absl::OkStatus();
}

absl::Status read_node(absl::string_view proto, int depth, NodeOutline& node) {
  COCO_ASSIGN_OR_RETURN(
      const Message message,
      parse_with_bytes(proto, {InNode::kInput, InNode::kOutput, InNode::kName, InNode::kOpType,
                               InNode::kAttribute, InNode::kDomain}));
  for (const Field& field : message) {
    switch (field.number) {
      case InNode::kInput:
        node.inputs.push_back(field.bytes);
        break;
      case InNode::kOutput:
        node.outputs.push_back(field.bytes);
        break;
      case InNode::kName:
        node.name = field.bytes;
        break;
      case InNode::kOpType:
        node.op_type = field.bytes;
        break;
      case InNode::kDomain:
        node.domain = plain_domain(field.bytes);
        break;
      case InNode::kOverload:
        node.overload = field.bytes;
        break;
      case InNode::kAttribute:
        COCO_RETURN_IF_ERROR(read_attribute(field.bytes, depth, node.attributes.emplace_back()));
        break;
      default:
        node.notes.push_back(field);
    }
  }
  return node.op_type.empty() ? error("node ", quote(node.name), " has no op_type")
                              : absl::OkStatus();
}

absl::Status read_value(absl::string_view proto, std::vector<ValueOutline>& values) {
  COCO_ASSIGN_OR_RETURN(const Message message, Message::parse(proto));
  values.push_back({message.bytes(InValueInfo::kName), message.bytes(InValueInfo::kType),
                    message.other_than({InValueInfo::kName, InValueInfo::kType})});
  return absl::OkStatus();
}

absl::Status read_initializer(const Field& field, GraphOutline& graph) {
  const bool is_sparse = field.number == InGraph::kSparseInitializer;
  COCO_ASSIGN_OR_RETURN(Message tensor, Message::parse(field.bytes));
  if (is_sparse) {
    COCO_ASSIGN_OR_RETURN(tensor, Message::parse(tensor.bytes(InSparseTensor::kValues)));
  }
  graph.initializers.push_back({tensor.bytes(InTensor::kName), field.bytes, is_sparse});
  return absl::OkStatus();
}

absl::Status read_graph_field(const Field& field, int depth, GraphOutline& graph) {
  switch (field.number) {
    case InGraph::kNode:
      return read_node(field.bytes, depth, graph.nodes.emplace_back());
    case InGraph::kInitializer:
    case InGraph::kSparseInitializer:
      return read_initializer(field, graph);
    case InGraph::kInput:
      return read_value(field.bytes, graph.inputs);
    case InGraph::kOutput:
      return read_value(field.bytes, graph.outputs);
    case InGraph::kValueInfo:
      return read_value(field.bytes, graph.value_info);
    case InGraph::kName:
      graph.name = field.bytes;
      break;
    default:
      graph.notes.push_back(field);
  }
  return absl::OkStatus();
}

absl::Status read_graph(absl::string_view proto, int depth, GraphOutline& graph) {
  COCO_ASSIGN_OR_RETURN(
      const Message message,
      parse_with_bytes(proto, {InGraph::kNode, InGraph::kInitializer, InGraph::kInput,
                               InGraph::kOutput, InGraph::kValueInfo}));
  graph.nodes.reserve(std::count_if(message.begin(), message.end(), [](const Field& field) {
    return field.number == InGraph::kNode;
  }));
  for (const Field& field : message) COCO_RETURN_IF_ERROR(read_graph_field(field, depth, graph));
  return sort_nodes(graph);
}

absl::Status read_function_field(const Field& field, FunctionOutline& function) {
  GraphOutline& body = function.body;
  switch (field.number) {
    case InFunction::kNode:
      return read_node(field.bytes, 0, body.nodes.emplace_back());
    case InFunction::kAttribute:
      return read_attribute(field.bytes, 0, function.defaults.emplace_back());
    case InFunction::kOpsetImport:
      return read_opset(field.bytes, function.opsets);
    case InFunction::kValueInfo:
      return read_value(field.bytes, body.value_info);
    case InFunction::kName:
      body.name = field.bytes;
      break;
    case InFunction::kDomain:
      function.domain = plain_domain(field.bytes);
      break;
    case InFunction::kOverload:
      function.overload = field.bytes;
      break;
    case InFunction::kInput:
      body.inputs.push_back({field.bytes});
      break;
    case InFunction::kOutput:
      body.outputs.push_back({field.bytes});
      break;
    case InFunction::kAttributeName:
      break;  // Specialising leaves it with none.
    default:
      body.notes.push_back(field);
  }
  return absl::OkStatus();
}

absl::Status read_function(absl::string_view proto, FunctionOutline& function) {
  COCO_ASSIGN_OR_RETURN(const Message message, Message::parse(proto));
  function.proto = proto;
  for (const Field& field : message) COCO_RETURN_IF_ERROR(read_function_field(field, function));
  merge_repeated(function.opsets);
  const absl::Status status = sort_nodes(function.body);
  return status.ok() ? status : with_context(status, "in function " + quote(function.body.name));
}

absl::StatusOr<Message> parse_model(absl::string_view bytes) {
  if (bytes.empty()) return error("it is empty, expected an ONNX model");
  if (absl::StartsWith(bytes, "version https://git-lfs"))
    return error("it is a Git LFS pointer, expected an ONNX model; `git lfs pull` fetches that");
  absl::StatusOr<Message> message =
      parse_with_bytes(bytes, {InModel::kGraph, InModel::kOpsetImport, InModel::kFunction});
  constexpr char kIrVersionTag = InModel::kIrVersion << 3;  // Every writer puts it first.
  if (!message.ok() && bytes[0] == kIrVersionTag) return message;
  if (!message.ok() || message->integer(InModel::kIrVersion) <= 0)
    return error("it starts with ", quote(bytes.substr(0, 16)), ", and is not an ONNX model");
  const auto graphs = std::count_if(message->begin(), message->end(), [](const Field& field) {
    return field.number == InModel::kGraph;
  });
  if (graphs != 1)
    return error("it has ", graphs, " graphs, so it is truncated or is not an ONNX model");
  return message;
}

}  // namespace

std::string NodeOutline::describe() const {
  if (!name.empty()) return absl::StrCat(quote_if_needed(op_type), " ", quote(name));
  return absl::StrCat("the ", quote_if_needed(op_type), " that makes ",
                      outputs.empty() ? "nothing" : quote(outputs[0]));
}

absl::StatusOr<ModelOutline> read_outline(absl::string_view model) {
  COCO_ASSIGN_OR_RETURN(const Message message, parse_model(model));
  ModelOutline outline;
  outline.ir_version = message.integer(InModel::kIrVersion);
  for (const Field& field : message) {
    if (field.number == InModel::kGraph) {
      COCO_RETURN_IF_ERROR(read_graph(field.bytes, 0, outline.graph));
    } else if (field.number == InModel::kOpsetImport) {
      COCO_RETURN_IF_ERROR(read_opset(field.bytes, outline.opsets));
    } else if (field.number == InModel::kFunction) {
      COCO_RETURN_IF_ERROR(read_function(field.bytes, outline.functions.emplace_back()));
    } else if (field.number != InModel::kIrVersion) {
      outline.notes.push_back(field);
    }
  }
  merge_repeated(outline.opsets);
  if (outline.opsets.empty() && outline.ir_version >= 3)
    return error("it imports no opset, so it is truncated or is not an ONNX model");
  return outline;
}

}  // namespace coco::internal::onnx
