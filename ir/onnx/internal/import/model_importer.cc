#include "coco/ir/onnx/internal/import/model_importer.h"

#include <algorithm>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/escaping.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/located_status.h"
#include "coco/ir/module/internal/functions/definition.h"
#include "coco/ir/onnx/internal/import/graph_importer.h"
#include "coco/ir/onnx/internal/notes/carried_fields.h"
#include "coco/ir/onnx/internal/proto/embedding.h"
#include "coco/ir/ops/builtin_ops.h"

namespace coco::internal::onnx {
namespace {

constexpr char kModuleName[] = "Model";

// A call binds only whole symbols, so in a callee an expression is a symbol of its own.
Type as_argument(const Type& type) {
  if (!type.has_rank()) return type;
  Shape shape = type.shape();
  for (Dim& dim : shape) {
    if (dim.is_symbolic() && !dim.symbol_name()) dim = Dim::symbol(dim.to_string());
  }
  return Type(type.dtype(), std::move(shape));
}

void note_opsets(const Opsets& opsets, absl::string_view key, Metadata& metadata) {
  for (const auto& [domain, version] : opsets)
    metadata.emplace_back(key_for_domain(key, domain), absl::StrCat(version));
}

std::string name_of(const FunctionOutline& function) {
  return absl::StrCat(function.domain, function.domain.empty() ? "" : ".", function.body.name);
}

class ModelImporter final : public Callees {
 public:
  ModelImporter(const ModelOutline& model, TensorSource& source, const OnnxImportOptions& options)
      : model_(model),
        options_(options),
        builtins_(options.ops ? OpSet() : builtin_ops()),
        context_{model.ir_version, options, options.ops ? *options.ops : builtins_, source, *this},
        states_(model.functions.size()) {}

  absl::StatusOr<Module> run() {
    for (const FunctionOutline& function : model_.functions) {
      if (functions_.emplace(Id(function.domain, function.body.name, function.overload), &function)
              .second) {
        continue;
      }
      return error("function ", quote(name_of(function)), " is defined twice");
    }
    for (const auto& [domain, version] : model_.opsets) {
      if (!options_.warn || !domain.empty() || (version >= kOldestOpset && version <= kNewestOpset))
        continue;
      options_.warn(absl::StrCat("the model's opset is ", version, " and coco knows ", kOldestOpset,
                                 " to ", kNewestOpset,
                                 ", so every node is opaque: none can be optimised or run"));
    }
    COCO_ASSIGN_OR_RETURN(const std::shared_ptr<Graph> graph, import_graphs());
    COCO_ASSIGN_OR_RETURN(Metadata metadata, model_metadata());
    metadata.insert(metadata.end(), graph->metadata().begin(), graph->metadata().end());
    graph->set_metadata(std::move(metadata));

    Module module(kModuleName, options_.unit);
    COCO_RETURN_IF_ERROR(module.unit().define(std::move(declarations_)));
    COCO_RETURN_IF_ERROR(module.define({{"forward", nullptr, graph}}));
    return module;
  }

  const FunctionOutline* function_for(const NodeOutline& node) const override {
    if (functions_.empty()) return nullptr;
    const auto found = functions_.find(Id(node.domain, node.op_type, node.overload));
    return found == functions_.end() ? nullptr : found->second;
  }

  absl::StatusOr<const Call::Attributes*> specialize(Specialization wanted) override {
    std::string key = absl::StrCat(wanted.function - model_.functions.data());
    for (std::optional<Type>& type : wanted.inputs) {
      if (type) type = as_argument(*type);
      absl::StrAppend(&key, ";", type ? type->to_string() : "");
    }
    for (const AttributeBinding& attribute : wanted.attributes) {
      absl::StrAppend(&key, ";", quote(attribute.name), attribute.value->proto.size(), ":",
                      attribute.value->proto);
    }
    if (const auto found = signatures_.find(key); found != signatures_.end()) return &found->second;

    const FunctionOutline& function = *wanted.function;
    if (std::exchange(state_of(function).is_open, true)) return cycle_through(function);
    function_nodes_ += 1 + count_nodes(function.body);
    if (function_nodes_ > options_.max_function_nodes) {
      return absl::ResourceExhaustedError(
          absl::StrCat("specialising the functions gives more than the limit of ",
                       options_.max_function_nodes, " nodes"));
    }
    open_.push_back(
        {std::make_unique<GraphImporter>(context_, std::move(wanted)), &function, std::move(key)});
    return nullptr;
  }

  void keep(const FunctionOutline& function) override { state_of(function).is_kept = true; }

 private:
  using Id = std::tuple<absl::string_view, absl::string_view, absl::string_view>;
  struct State {
    bool is_open = false;
    bool is_kept = false;  // As it was, for an Opaque op or for nobody.
    int specializations = 0;
  };
  struct Open {
    std::unique_ptr<GraphImporter> importer;
    const FunctionOutline* function;  // Null for the main graph.
    std::string key;
  };

  State& state_of(const FunctionOutline& function) {
    return states_[&function - model_.functions.data()];
  }

  static void for_each_node(const GraphOutline& graph,
                            absl::FunctionRef<void(const NodeOutline&)> visit) {
    for (const NodeOutline& node : graph.nodes) {
      visit(node);
      for (const AttributeOutline& attribute : node.attributes) {
        for (const GraphOutline& nested : attribute.graphs) for_each_node(nested, visit);
      }
    }
  }

  static size_t count_nodes(const GraphOutline& graph) {
    size_t count = 0;
    for_each_node(graph, [&](const NodeOutline&) { ++count; });
    return count;
  }

  absl::Status cycle_through(const FunctionOutline& function) const {
    std::string chain;
    auto open = std::find_if(open_.begin(), open_.end(),
                             [&](const Open& entry) { return entry.function == &function; });
    for (; open != open_.end() && chain.size() < 200; ++open)
      absl::StrAppend(&chain, quote(name_of(*open->function)), " -> ");
    return error("functions call each other in a cycle: ", chain,
                 open == open_.end() ? "" : "... -> ", quote(name_of(function)));
  }

  // An importer pauses when it needs a callee, which is then above it in open_.
  absl::StatusOr<std::shared_ptr<Graph>> import_graphs() {
    open_.push_back({std::make_unique<GraphImporter>(context_, model_), nullptr, ""});
    while (true) {
      const FunctionOutline* function = open_.back().function;
      absl::StatusOr<std::shared_ptr<Graph>> graph = open_.back().importer->resume();
      if (!graph.ok() && function)
        return with_context(graph.status(), "in function " + quote(name_of(*function)));
      if (!graph.ok() || (*graph && !function)) return graph;
      if (*graph) COCO_RETURN_IF_ERROR(close_function(*graph));
    }
  }

  absl::Status close_function(const std::shared_ptr<Graph>& graph) {
    const FunctionOutline& function = *open_.back().function;
    Metadata metadata = {{kFunctionDomainKey, std::string(function.domain)},
                         {kFunctionNameKey, std::string(function.body.name)}};
    if (!function.overload.empty()) metadata.emplace_back(kFunctionOverloadKey, function.overload);
    note_opsets(function.opsets, kOpsetKey, metadata);
    COCO_RETURN_IF_ERROR(carry(function.body.notes, Proto::kFunction, kOwn, metadata));
    metadata.insert(metadata.end(), graph->metadata().begin(), graph->metadata().end());
    graph->set_metadata(std::move(metadata));

    State& state = state_of(function);
    state.is_open = false;
    std::string name;
    do {
      name = name_of(function);
      if (++state.specializations > 1) absl::StrAppend(&name, "_", state.specializations);
    } while (!names_.insert(name).second);
    signatures_.emplace(std::move(open_.back().key), signature_of(name, *graph));
    declarations_.push_back({name, nullptr, graph});
    open_.pop_back();
    return absl::OkStatus();
  }

  // Keeps the functions that nothing calls, and all that a kept one calls.
  void keep_the_rest() {
    std::vector<const FunctionOutline*> waiting;
    for (const FunctionOutline& function : model_.functions) {
      State& state = state_of(function);
      state.is_kept |= state.specializations == 0;
      if (state.is_kept) waiting.push_back(&function);
    }
    for (size_t i = 0; i < waiting.size(); ++i) {
      for_each_node(waiting[i]->body, [&](const NodeOutline& node) {
        const FunctionOutline* callee = function_for(node);
        if (callee && !std::exchange(state_of(*callee).is_kept, true)) waiting.push_back(callee);
      });
    }
  }

  std::string self_contained(Carrier carrier, absl::string_view proto) const {
    return with_embedded_data(carrier, proto, context_.source).value_or(std::string(proto));
  }

  absl::StatusOr<Metadata> model_metadata() {
    Metadata metadata = {{kIrVersionKey, absl::StrCat(model_.ir_version)}};
    note_opsets(model_.opsets, kOpsetKey, metadata);
    absl::flat_hash_set<absl::string_view> domains;
    for (const auto& opset : model_.opsets) domains.insert(opset.first);
    keep_the_rest();
    for (const FunctionOutline& function : model_.functions) {
      for (const auto& opset : function.opsets) {
        if (domains.insert(opset.first).second) note_opsets({opset}, kFunctionOpsetKey, metadata);
      }
      if (state_of(function).is_kept)
        metadata.emplace_back(kKeptFunctionKey, absl::BytesToHexString(self_contained(
                                                    Carrier::kFunction, function.proto)));
    }
    std::string notes;
    for (const Field& field : model_.notes) notes += self_contained(Carrier::kModel, field.encoded);
    COCO_ASSIGN_OR_RETURN(const Message fields, Message::parse(notes));
    COCO_RETURN_IF_ERROR(carry(fields.other_than({}), Proto::kModel, kOwn, metadata));
    return metadata;
  }

  const ModelOutline& model_;
  const OnnxImportOptions& options_;
  const OpSet builtins_;
  const ImportContext context_;
  absl::flat_hash_map<Id, const FunctionOutline*> functions_;
  std::vector<State> states_;
  std::vector<Open> open_;
  absl::flat_hash_map<std::string, Call::Attributes> signatures_;
  absl::flat_hash_set<std::string> names_ = {absl::StrCat(kModuleName, ".forward")};
  std::vector<Declaration> declarations_;
  size_t function_nodes_ = 0;
};

}  // namespace

absl::StatusOr<Module> import_model(const ModelOutline& model, TensorSource& source,
                                    const OnnxImportOptions& options) {
  return ModelImporter(model, source, options).run();
}

}  // namespace coco::internal::onnx
