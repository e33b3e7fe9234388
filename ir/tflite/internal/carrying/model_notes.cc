#include "coco/ir/tflite/internal/carrying/model_notes.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/escaping.h"
#include "absl/strings/strip.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/tflite/internal/carrying/layout_marks.h"
#include "coco/ir/tflite/internal/carrying/stored_plans.h"

namespace coco::internal::tflite {
namespace {

// ONNX holds each key once, so a key that may come several times has a number: "PREFIX7.NAME".
// The values of the first three are in Base64.
constexpr char kMetadataPrefix[] = "tflite.metadata.";
constexpr char kUnnamedMetadataPrefix[] = "tflite.unnamed_metadata.";
constexpr char kArchiveKey[] = "tflite.archive";
constexpr char kDescriptionKey[] = "tflite.description";
constexpr char kSubgraphNameKey[] = "tflite.name";
constexpr char kFingerprintKey[] = "tflite.fingerprint";
// A signature's key is followed by what it calls each input and output.
constexpr char kSignaturePrefix[] = "tflite.signature.";
constexpr const char* kPortPrefixes[] = {"tflite.input.", "tflite.output."};

void add_numbered(Metadata& notes, const char* prefix, absl::string_view name,
                  absl::string_view value) {
  notes.emplace_back(absl::StrCat(prefix, notes.size(), name.empty() ? "" : ".", name), value);
}

// The name in such a key, if it has that prefix.
std::optional<absl::string_view> name_after(const char* prefix, absl::string_view key) {
  if (!absl::ConsumePrefix(&key, prefix)) return std::nullopt;
  return key.substr(std::min(key.find('.'), key.size() - 1) + 1);
}

const std::string& port_name(const Graph& graph, bool is_output, size_t index) {
  return is_output ? graph.output_name(index) : graph.input(index)->name();
}

// For the inputs and for the outputs of a subgraph.
template <class Key, class T>
using PortTables = std::array<absl::flat_hash_map<Key, T>, 2>;

void note_signatures(absl::Span<const Signature* const> signatures, const Subgraph& subgraph,
                     const Graph& graph, Metadata& notes) {
  PortTables<int32_t, absl::string_view> names;
  for (const bool is_output : {false, true}) {
    const std::vector<int32_t>& ports = is_output ? subgraph.outputs : subgraph.inputs;
    for (size_t i = 0; i < ports.size(); ++i)
      names[is_output ? 1 : 0].emplace(ports[i], port_name(graph, is_output, i));
  }
  for (const Signature* signature : signatures) {
    add_numbered(notes, kSignaturePrefix, "", signature->key);
    for (const size_t side : {0, 1}) {
      for (const auto& [alias, tensor] : side == 0 ? signature->inputs : signature->outputs) {
        if (const auto name = names[side].find(tensor); name != names[side].end())
          add_numbered(notes, kPortPrefixes[side], alias, name->second);
      }
    }
  }
}

// Gives the signature each port that it lacks, under the port's own name if that is free.
void complete(Signature::Ports& ports, const std::vector<int32_t>& tensors, const Graph& graph,
              bool is_output) {
  absl::flat_hash_set<int32_t> listed;
  absl::flat_hash_set<std::string> aliases;
  for (const auto& [alias, tensor] : ports) {
    aliases.insert(alias);
    listed.insert(tensor);
  }
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (!listed.insert(tensors[i]).second) continue;
    std::string alias = port_name(graph, is_output, i);
    if (alias.empty()) alias = absl::StrCat(is_output ? "output_" : "input_", i);
    while (!aliases.insert(alias).second) alias += "_";
    ports.emplace_back(std::move(alias), tensors[i]);
  }
}

void restore_signatures(const Graph& graph, uint32_t index, Model& model) {
  const Subgraph& subgraph = model.subgraphs[index];
  PortTables<absl::string_view, int32_t> tensors;
  for (const bool is_output : {false, true}) {
    const std::vector<int32_t>& ports = is_output ? subgraph.outputs : subgraph.inputs;
    for (size_t i = 0; i < ports.size(); ++i)
      tensors[is_output ? 1 : 0].emplace(port_name(graph, is_output, i), ports[i]);
  }
  const size_t first = model.signatures.size();
  for (const auto& [key, value] : graph.metadata()) {
    if (name_after(kSignaturePrefix, key)) model.signatures.push_back({value, index});
    for (const size_t side : {0, 1}) {
      const std::optional<absl::string_view> alias = name_after(kPortPrefixes[side], key);
      if (model.signatures.size() == first || !alias) continue;
      Signature& signature = model.signatures.back();
      if (const auto tensor = tensors[side].find(value); tensor != tensors[side].end())
        (side == 0 ? signature.inputs : signature.outputs).emplace_back(*alias, tensor->second);
    }
  }
  if (index == 0 && model.signatures.empty()) model.signatures.push_back({"serving_default"});
  if (model.signatures.size() != first + 1) return;
  complete(model.signatures.back().inputs, subgraph.inputs, graph, /*is_output=*/false);
  complete(model.signatures.back().outputs, subgraph.outputs, graph, /*is_output=*/true);
}

void note_file(const Model& model, Metadata& notes, const Warn& warn) {
  notes.emplace_back(kSubgraphCountKey, absl::StrCat(model.subgraphs.size()));
  notes.emplace_back(kDescriptionKey, model.description);
  std::optional<PlanOrder> order;
  for (const auto& [name, bytes] : model.metadata) {
    if (name == kLayoutMarksName) continue;
    std::optional<std::string> kept(bytes);
    if (describes_operators(name)) {
      if (!order) notes.emplace_back(kFingerprintKey, order.emplace(model).fingerprint());
      kept = order->from_file(name, bytes);
    }
    if (kept) {
      add_numbered(notes, kMetadataPrefix, name, absl::Base64Escape(*kept));
    } else {
      warn(
          absl::StrCat("the metadata ", quote(name), " does not fit the tensors, and is left out"));
    }
  }
  for (const absl::string_view bytes : model.unnamed_metadata)
    add_numbered(notes, kUnnamedMetadataPrefix, "", absl::Base64Escape(bytes));
  if (!model.archive.empty()) notes.emplace_back(kArchiveKey, absl::Base64Escape(model.archive));
}

void restore_file(const Metadata& notes, Model& model, const Warn& warn) {
  const std::string* description = find_metadata(notes, kDescriptionKey);
  const std::string* fingerprint = find_metadata(notes, kFingerprintKey);
  model.description = description ? *description : "coco";
  const std::optional<PlanOrder> order =
      fingerprint ? std::optional(PlanOrder(model)) : std::nullopt;
  for (const auto& [key, value] : notes) {
    const bool is_named = name_after(kMetadataPrefix, key).has_value();
    if (!is_named && !name_after(kUnnamedMetadataPrefix, key) && key != kArchiveKey) continue;
    const absl::string_view name = name_after(kMetadataPrefix, key).value_or("");
    std::optional<std::string> bytes = "";
    if (!absl::Base64Unescape(value, &*bytes)) {
      warn(absl::StrCat("the note ", quote(key), " is not in Base64, and is left out"));
      continue;
    }
    if (is_named && describes_operators(name))
      bytes = order && order->fingerprint() == *fingerprint ? order->to_file(name, *bytes)
                                                            : std::nullopt;
    if (!bytes) {
      warn(absl::StrCat("the metadata ", quote(name),
                        " is left out, since the operators have changed"));
    } else if (is_named) {
      model.metadata.emplace_back(name, model.keep(*bytes));
    } else {
      (key == kArchiveKey ? model.archive : model.unnamed_metadata.emplace_back()) =
          model.keep(*bytes);
    }
  }
}

}  // namespace

void note_model(const Model& model, absl::Span<Graph* const> graphs, const Warn& warn) {
  std::vector<std::vector<const Signature*>> signatures(graphs.size());
  for (const Signature& signature : model.signatures)
    signatures[signature.subgraph].push_back(&signature);
  for (size_t i = 0; i < graphs.size(); ++i) {
    Metadata notes = graphs[i]->metadata();
    notes.emplace_back(kSubgraphKey, absl::StrCat(i));
    notes.emplace_back(kSubgraphNameKey, model.subgraphs[i].name);
    note_signatures(signatures[i], model.subgraphs[i], *graphs[i], notes);
    if (i == 0) note_file(model, notes, warn);
    graphs[i]->set_metadata(std::move(notes));
  }
  for (const auto& [name, bytes] : model.metadata) {
    if (name != kLayoutMarksName) continue;
    read_layout_marks(bytes, *graphs[0]);
    break;
  }
}

void restore_model(absl::Span<const Graph* const> graphs, Model& model, const Warn& warn) {
  for (size_t i = 0; i < graphs.size(); ++i) {
    const std::string* name = find_metadata(graphs[i]->metadata(), kSubgraphNameKey);
    model.subgraphs[i].name = name ? *name : "main";
    restore_signatures(*graphs[i], i, model);
  }
  restore_file(graphs[0]->metadata(), model, warn);
  if (const std::string marks = write_layout_marks(*graphs[0], model.subgraphs[0]); !marks.empty())
    model.metadata.emplace_back(kLayoutMarksName, model.keep(marks));
}

}  // namespace coco::internal::tflite
