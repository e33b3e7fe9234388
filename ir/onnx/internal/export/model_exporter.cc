#include "coco/ir/onnx/internal/export/model_exporter.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/located_status.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/expansion.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/onnx/internal/export/graph_exporter.h"
#include "coco/ir/onnx/internal/export/repeated_layers.h"
#include "coco/ir/onnx/internal/export/stale_references.h"
#include "coco/ir/onnx/internal/notes/carried_fields.h"
#include "coco/ir/onnx/internal/operators/op_to_node.h"
#include "coco/ir/onnx/internal/operators/operator_table.h"
#include "coco/ir/onnx/internal/proto/fields.h"
#include "coco/ir/onnx/opset.h"
#include "coco/ir/ops/call.h"
#include "coco/ir/ops/integer.h"
#include "coco/ir/ops/quantization.h"

namespace coco::internal::onnx {
namespace {

constexpr int64_t kUsualOpset = 21;
constexpr int64_t kFirstIrWithFunctions = 8;
constexpr int64_t kFirstIrWithNodeMetadata = 10;  // Also with that of the values in a function.

const Op* first_op_if(const Graph& graph, absl::FunctionRef<bool(const Op*)> matches) {
  const Op* found = nullptr;
  walk(graph.body(), [&](const Op* op) {
    if (!found && matches(op)) found = op;
  });
  return found;
}

std::string text_at(const Metadata& metadata, absl::string_view key, absl::string_view fallback) {
  const std::string* text = find_metadata(metadata, key);
  return text ? *text : std::string(fallback);
}

// The reverse of key_for_domain().
std::optional<absl::string_view> domain_in(absl::string_view key, absl::string_view stem) {
  const bool has_one =
      absl::ConsumePrefix(&key, stem) && (key.empty() || absl::ConsumePrefix(&key, "."));
  return has_one ? std::optional(key) : std::nullopt;
}

using Versions = absl::flat_hash_map<absl::string_view, int64_t>;  // By domain.

Versions noted_opsets(const Metadata& metadata, absl::string_view stem) {
  Versions versions;
  for (const auto& [key, text] : metadata) {
    const std::optional<absl::string_view> domain = domain_in(key, stem);
    if (int64_t version = 0; domain && absl::SimpleAtoi(text, &version))
      versions.emplace(*domain, version);
  }
  return versions;
}

class ModelExporter {
 public:
  ModelExporter(const Graph& graph, const OnnxExportOptions& options, ExternalWriter* external)
      : graph_(graph),
        options_(options),
        context_{0, options.keep_constant_nodes, options.declare_inner_types, external, {}} {}

  absl::StatusOr<Output> run() {
    COCO_RETURN_IF_ERROR(find_callees());
    COCO_RETURN_IF_ERROR(find_opsets());
    COCO_RETURN_IF_ERROR(choose_versions());
    for (const auto& [key, hex] : graph_.metadata()) {
      if (key == kKeptFunctionKey) COCO_RETURN_IF_ERROR(add_kept_function(hex));
    }
    for (const Callee& callee : callees_) {
      const absl::Status status = add_function(callee);
      if (!status.ok()) return with_context(status, "in function " + quote(callee.name));
    }
    COCO_ASSIGN_OR_RETURN(ExportedGraph main, export_expanded(graph_, Role::kMainGraph, opset_));
    main.fields.add_bytes(InGraph::kName, graph_.name().empty() ? "main" : graph_.name());
    COCO_ASSIGN_OR_RETURN(const Metadata notes, without_stale_references(graph_));
    COCO_RETURN_IF_ERROR(restore(notes, Proto::kGraph, kOfGraph, main.fields));

    Output model;
    model.add_integer(InModel::kIrVersion, context_.ir_version);
    if (!find_metadata(graph_.metadata(), kIrVersionKey))
      model.add_bytes(InModel::kProducerName, "coco");
    COCO_RETURN_IF_ERROR(restore(notes, Proto::kModel, kOwn, model));
    model.add_message(InModel::kGraph, main.fields);
    main.domains.insert(main.domains.end(), new_domains_.begin(), new_domains_.end());
    if (!find_metadata(graph_.metadata(), kIrVersionKey))
      main.domains.insert(main.domains.begin(), "");
    if (context_.ir_version >= 3) add_opsets(graph_, main.domains, InModel::kOpsetImport, model);
    model.append(functions_);
    return model;
  }

 private:
  struct Callee {
    std::string name;
    std::shared_ptr<const Graph> graph;
  };
  using Id = std::tuple<std::string, std::string, std::string>;

  // Lists each after those that it calls.
  absl::Status find_callees() {
    struct Visit {
      Callee callee;
      std::vector<const Call*> calls;
    };
    const auto calls_in = [](const Graph& graph) {
      std::vector<const Call*> calls;
      walk(graph.body(), [&](const Op* op) {
        if (isa<Call>(op)) calls.push_back(cast<Call>(op));
      });
      std::reverse(calls.begin(), calls.end());
      return calls;
    };
    absl::flat_hash_set<std::string> seen;
    for (std::vector<Visit> path = {{{}, calls_in(graph_)}}; !path.empty();) {
      if (path.back().calls.empty()) {
        if (path.size() > 1) callees_.push_back(std::move(path.back().callee));
        path.pop_back();
        continue;
      }
      const Call* call = path.back().calls.back();
      path.back().calls.pop_back();
      const std::string& name = call->attributes().callee;
      if (!seen.insert(name).second) continue;
      if (!options_.symbols) return error_at(call, error("there is no table of functions"));
      const auto graph = options_.symbols->graph_of(name);
      if (!graph.ok()) return error_at(call, graph.status());
      if (!*graph) return error_at(call, error(name, " is a builtin, which ONNX cannot hold"));
      path.push_back({{name, *graph}, calls_in(**graph)});
    }
    return absl::OkStatus();
  }

  const Op* find_anywhere(absl::FunctionRef<bool(const Op*)> matches) const {
    const Op* found = first_op_if(graph_, matches);
    for (size_t i = 0; !found && i < callees_.size(); ++i)
      found = first_op_if(*callees_[i].graph, matches);
    return found;
  }

  // Those that the graph was imported with. A graph that was not takes those of its opaque ops.
  absl::Status find_opsets() {
    opsets_ = noted_opsets(graph_.metadata(), kOpsetKey);
    opsets_.merge(noted_opsets(graph_.metadata(), kFunctionOpsetKey));
    if (find_metadata(graph_.metadata(), kIrVersionKey)) return absl::OkStatus();
    absl::Status status;
    walk(graph_.body(), [&](const Op* op) {
      if (!isa<Opaque>(op)) return;
      const Versions noted = noted_opsets(op->metadata(), kOpsetKey);
      if (noted.empty() && absl::StartsWith(cast<Opaque>(op)->attributes().name, "tflite.")) {
        const std::string* reason = find_metadata(op->metadata(), Opaque::kReasonKey);
        status.Update(error_at(
            op, error("it is opaque, so only TFLite can hold it", reason ? ": " + *reason : "")));
      }
      for (const auto& [domain, version] : noted) {
        const int64_t first = opsets_.emplace(domain, version).first->second;
        if (first == version) continue;
        status.Update(
            error_at(op, error("it is opaque, so its meaning is known only in opset ", version,
                               ", but the rest of the graph has opset ", first)));
      }
    });
    return status;
  }

  // From opset 21 on, ONNX Runtime's optimiser spoils a QuantizeLinear to i8 beside a Transpose.
  int64_t usual_opset() const {
    const auto quantizes_to = [&](DType dtype) {
      return find_anywhere([&](const Op* op) {
        return (isa<QuantizeLinear>(op) || IntegerForm::is_declared_by(op->kind())) &&
               (op->result()->type().dtype() == dtype || op->operand(0)->type().dtype() == dtype);
      });
    };
    return quantizes_to(DType::kI8) && !quantizes_to(DType::kI16) ? kUsualOpset - 1 : kUsualOpset;
  }

  bool needs_newer_opset() const {
    RepeatedLayers<bool> fitting;
    return find_anywhere([&](const Op* op) {
      if (op->kind().is_composite() || fitting.find(op)) return false;
      const absl::StatusOr<Node> node = op_to_node(op, nullptr, opset_);
      if (node.ok() && node->is_general) fitting.keep(op, true);
      return !node.ok() && !fits_onnx_opset(op, opset_) && fits_onnx_opset(op, kNewestOpset);
    });
  }

  absl::Status choose_versions() {
    const bool has_own = opsets_.contains("");
    const int64_t own = has_own ? opsets_[""] : usual_opset();
    opset_ = options_.opset.value_or(own);
    while (!has_own && !options_.opset && needs_newer_opset()) ++opset_;

    const std::optional<int64_t> ir_version = number_at(graph_.metadata(), kIrVersionKey);
    context_.ir_version = ir_version.value_or(0);
    if (options_.opset ? !has_own || opset_ != own : !ir_version) {
      COCO_RETURN_IF_ERROR(check_opset(opset_));
      if (has_own && opset_ != own) COCO_RETURN_IF_ERROR(check_convertible(own));
      context_.ir_version = std::max(context_.ir_version, ir_version_for(opset_));
    }
    if (!callees_.empty())
      context_.ir_version = std::max(context_.ir_version, kFirstIrWithFunctions);
    const auto is_partition = [](const Op* op) {
      return isa<Call>(op) && !cast<Call>(op)->attributes().target.empty();
    };
    if (!callees_.empty() && find_anywhere(is_partition))
      context_.ir_version = std::max(context_.ir_version, kFirstIrWithNodeMetadata);
    return absl::OkStatus();
  }

  absl::Status check_convertible(int64_t own) const {
    const Op* opaque = find_anywhere(is_standard_opaque);
    const absl::Status refusal = error("it is opaque, so its meaning is known only in opset ", own);
    if (opaque) return error_at(opaque, refusal);
    return find_metadata(graph_.metadata(), kKeptFunctionKey)
               ? with_context(refusal, "a local function")
               : absl::OkStatus();
  }

  absl::StatusOr<ExportedGraph> export_expanded(const Graph& graph, Role role,
                                                int64_t opset) const {
    const auto is_lacking = [&](const Op* op) {
      const bool is_kept = options_.keep_custom_composites && !op->kind().is_builtin();
      return op->kind().is_composite() && !is_kept && !fits_onnx_opset(op, opset);
    };
    if (!first_op_if(graph, is_lacking)) return export_graph(graph, role, opset, context_);
    const std::unique_ptr<Graph> copy = graph.clone();
    size_t integer_ops = 0;
    COCO_RETURN_IF_ERROR(expand_composites(*copy, [&](const Op* op) {
      integer_ops += IntegerForm::is_declared_by(op->kind()) ? 1 : 0;
      return is_lacking(op);
    }));
    if (integer_ops > 0 && options_.warn && !context_.external) {
      options_.warn(absl::StrCat(
          "ONNX has no integer ops, so for ", count_of(integer_ops, "op"),
          " it has floats between DequantizeLinear and QuantizeLinear, which is not bit-exact"));
    }
    return export_graph(*copy, role, opset, context_);
  }

  // `own` are those of the main graph or of a function.
  int64_t version_of(absl::string_view domain, const Versions& own) const {
    if (domain.empty() && options_.opset) return opset_;
    for (const Versions* versions : {&own, &opsets_}) {
      if (const auto found = versions->find(domain); found != versions->end()) return found->second;
    }
    return domain.empty() ? opset_ : 1;
  }

  // Those that the graph was imported with, and then any others that it uses.
  void add_opsets(const Graph& graph, const std::vector<std::string>& used, uint32_t field,
                  Output& message) const {
    const Versions own = noted_opsets(graph.metadata(), kOpsetKey);
    absl::flat_hash_set<absl::string_view> added;
    const auto add = [&](absl::string_view domain) {
      if (!added.insert(domain).second) return;
      Output opset;
      opset.add_bytes(InOpset::kDomain, domain);
      opset.add_integer(InOpset::kVersion, version_of(domain, own));
      message.add_message(field, opset);
    };
    for (const auto& entry : graph.metadata()) {
      if (const auto domain = domain_in(entry.first, kOpsetKey)) add(*domain);
    }
    for (const std::string& domain : used) add(domain);
  }

  absl::Status add_kept_function(absl::string_view hex) {
    COCO_ASSIGN_OR_RETURN(const std::string bytes, message_from_hex(hex));
    COCO_ASSIGN_OR_RETURN(const Message function, Message::parse(bytes));
    taken_.emplace(function.bytes(InFunction::kDomain), function.bytes(InFunction::kName),
                   function.bytes(InFunction::kOverload));
    functions_.add_bytes(InModel::kFunction, bytes);
    return absl::OkStatus();
  }

  // Specialisations of one function that come out alike are written once.
  absl::Status add_function(const Callee& callee) {
    const Metadata& metadata = callee.graph->metadata();
    COCO_ASSIGN_OR_RETURN(ExportedGraph function,
                          export_expanded(*callee.graph, Role::kFunction,
                                          version_of("", noted_opsets(metadata, kOpsetKey))));
    const std::string name = text_at(metadata, kFunctionNameKey, callee.name);
    NodeType type{text_at(metadata, kFunctionDomainKey, "local"), name,
                  text_at(metadata, kFunctionOverloadKey, "")};
    Output& fields = function.fields;
    add_opsets(*callee.graph, function.domains, InFunction::kOpsetImport, fields);
    COCO_RETURN_IF_ERROR(restore(metadata, Proto::kFunction, kOwn, fields));
    fields.add_bytes(InFunction::kDomain, type.domain);
    if (!type.overload.empty()) fields.add_bytes(InFunction::kOverload, type.overload);
    if (!find_metadata(metadata, kFunctionDomainKey)) {
      new_domains_.push_back(type.domain);
      new_domains_.insert(new_domains_.end(), function.domains.begin(), function.domains.end());
    }

    const auto [entry, is_new] = written_.try_emplace({name, fields});
    if (is_new) {
      while (!taken_.emplace(type.domain, type.op_type, type.overload).second)
        type.op_type = absl::StrCat(name, "_", ++namesakes_[name] + 1);
      entry->second = type;
      fields.add_bytes(InFunction::kName, type.op_type);
      functions_.add_message(InModel::kFunction, fields);
    }
    context_.callees[callee.name] = entry->second;
    return absl::OkStatus();
  }

  const Graph& graph_;
  const OnnxExportOptions& options_;
  ExportContext context_;
  Versions opsets_;
  int64_t opset_ = 0;
  std::vector<Callee> callees_;
  Output functions_;
  std::vector<std::string> new_domains_;  // Of functions that were not imported.
  absl::flat_hash_set<Id> taken_;
  absl::flat_hash_map<std::string, int> namesakes_;
  absl::flat_hash_map<std::pair<std::string, Output>, NodeType> written_;
};

}  // namespace

absl::StatusOr<Output> export_model(const Graph& graph, const OnnxExportOptions& options,
                                    ExternalWriter* external) {
  return ModelExporter(graph, options, external).run();
}

}  // namespace coco::internal::onnx
