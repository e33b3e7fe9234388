#include "coco/ir/onnx/internal/export/stale_references.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/escaping.h"
#include "coco/ir/onnx/internal/notes/carried_fields.h"
#include "coco/ir/onnx/internal/proto/fields.h"

namespace coco::internal::onnx {
namespace {

using Texts = std::vector<absl::string_view>;
using NameSet = absl::flat_hash_set<absl::string_view>;

// The fields that a path of field numbers leads to. What is not a message leads nowhere.
Texts fields_at(absl::string_view proto, absl::Span<const uint32_t> path) {
  if (path.empty()) return {proto};
  Texts found;
  const absl::StatusOr<Message> message = Message::parse(proto);
  if (!message.ok()) return found;
  for (const Field& field : *message) {
    if (field.number != path[0] || !field.has_bytes) continue;
    const Texts inner = fields_at(field.bytes, path.subspan(1));
    found.insert(found.end(), inner.begin(), inner.end());
  }
  return found;
}

NameSet names_at(absl::string_view proto, std::initializer_list<std::vector<uint32_t>> paths) {
  NameSet names;
  for (const std::vector<uint32_t>& path : paths) {
    for (const absl::string_view name : fields_at(proto, path)) names.insert(name);
  }
  names.erase("");
  return names;
}

NameSet annotated_names(absl::string_view annotation) {
  return names_at(annotation,
                  {{InAnnotation::kTensor}, {InAnnotation::kParameter, InEntry::kValue}});
}

// Those that it reads or sets, and does not define itself.
NameSet trained_names(absl::string_view training) {
  constexpr uint32_t kSteps = InTraining::kAlgorithm;
  NameSet names = names_at(training, {{InTraining::kFirstBinding, InEntry::kKey},
                                      {InTraining::kUpdateBinding, InEntry::kKey},
                                      {kSteps, InGraph::kNode, InNode::kInput}});
  for (const absl::string_view own :
       names_at(training, {{kSteps, InGraph::kInput, InValueInfo::kName},
                           {kSteps, InGraph::kInitializer, InTensor::kName},
                           {kSteps, InGraph::kNode, InNode::kOutput}}))
    names.erase(own);
  return names;
}

NameSet names_of_values(const Graph& graph) {
  NameSet names;
  for (const Value* input : graph.body()->arguments()) names.insert(input->name());
  for (size_t i = 0; i < graph.num_outputs(); ++i) names.insert(graph.output_name(i));
  for (const Op* op : graph.body()->ops()) {
    for (const Value* result : op->results()) names.insert(result->name());
  }
  return names;
}

}  // namespace

absl::StatusOr<Metadata> without_stale_references(const Graph& graph) {
  Metadata metadata = graph.metadata();
  NameSet present;
  for (auto& [key, hex] : metadata) {
    const bool is_model = key == absl::StrCat(kOwn, kUnknownFields);
    if (!is_model && key != absl::StrCat(kOfGraph, kUnknownFields)) continue;
    if (present.empty()) present = names_of_values(graph);
    COCO_ASSIGN_OR_RETURN(const std::string bytes, message_from_hex(hex));
    COCO_ASSIGN_OR_RETURN(const Message fields, Message::parse(bytes));
    hex.clear();
    for (const Field& field : fields) {
      NameSet named;
      if (is_model && field.number == InModel::kTraining) named = trained_names(field.bytes);
      if (!is_model && field.number == InGraph::kAnnotation) named = annotated_names(field.bytes);
      if (std::all_of(named.begin(), named.end(),
                      [&](absl::string_view name) { return present.contains(name); }))
        hex += absl::BytesToHexString(field.encoded);
    }
  }
  return metadata;
}

}  // namespace coco::internal::onnx
