#include "coco/ir/command/entry_point.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/located_status.h"
#include "coco/ir/edit/copy.h"
#include "coco/ir/edit/find.h"
#include "coco/ir/graph/default_sizes.h"
#include "coco/ir/lower/layout.h"
#include "coco/ir/module/internal/functions/copying.h"
#include "coco/ir/ops/inliner.h"

namespace coco {
namespace {

using internal::quote;
using internal::quote_if_needed;

std::string some_of(const std::vector<std::string>& names) {
  constexpr size_t kMostListed = 10;
  const auto append = [](std::string* out, const std::string& name) {
    *out += quote_if_needed(name);
  };
  return absl::StrJoin(absl::MakeSpan(names).subspan(0, kMostListed), ", ", append) +
         (names.size() > kMostListed ? ", ..." : "");
}

// `old` is the schema of `original`, whose inputs were `old_inputs` in `graph`. Those after its
// arguments are parameters.
absl::StatusOr<FunctionSchema> schema_after_edit(const FunctionSchema& old, const Graph& original,
                                                 absl::Span<const Handle<Value>> old_inputs,
                                                 const Graph& graph) {
  const auto type_of = [](const StackType& declared, const Value* value) {
    return declared.graph_type() == value->type() ? declared : value->type();
  };
  const size_t parameters = old_inputs.size() - old.arguments.size();
  for (size_t i = 0; i < parameters; ++i) {
    const Value* input = graph.manager().get(old_inputs[old.arguments.size() + i]);
    if (!input || input->index() + parameters != graph.num_inputs() + i)
      return error("the method's parameters are no longer its graph's last inputs");
  }
  FunctionSchema schema;
  for (size_t i = 0; i + parameters < graph.num_inputs(); ++i)
    schema.arguments.push_back({graph.input(i)->name(), graph.input(i)->type()});
  for (size_t i = 0; i < old.arguments.size(); ++i) {
    const Value* input = graph.manager().get(old_inputs[i]);
    if (!input) continue;
    const Argument& was = old.arguments[i];
    schema.arguments[input->index()] = {
        input->name() == original.input(i)->name() ? was.name : input->name(),
        type_of(was.type, input), was.default_value};
  }
  for (size_t i = 0; i < graph.num_outputs(); ++i)
    schema.results.push_back(type_of(
        i < old.results.size() ? old.results[i] : graph.output(i)->type(), graph.output(i)));
  return schema;
}

// Nothing unless `graph` has the arguments of `old`, and some have defaults that only a schema
// holds.
absl::StatusOr<std::optional<FunctionSchema>> schema_with_defaults(
    const absl::StatusOr<FunctionSchema>& old, const Graph& graph) {
  COCO_RETURN_IF_ERROR(old.status());
  const auto is_same = [](const Argument& argument, const Value* input) {
    return argument.name == input->name();
  };
  const auto has_default = [](const Argument& argument) {
    return argument.default_value.has_value();
  };
  const auto inputs = graph.body()->arguments();
  if (!std::equal(old->arguments.begin(), old->arguments.end(), inputs.begin(), inputs.end(),
                  is_same) ||
      std::none_of(old->arguments.begin(), old->arguments.end(), has_default))
    return std::nullopt;
  std::vector<Handle<Value>> handles;
  for (const Value* input : inputs)
    handles.push_back(graph.manager().handle(const_cast<Value*>(input)));
  return schema_after_edit(*old, graph, handles, graph);
}

// An entry point's function, which is `function` unless that is null, and the unit that holds it.
std::pair<std::shared_ptr<Function>, CompilationUnit&> find_definition(
    const Module& module, const std::string& name, const std::shared_ptr<Function>& function) {
  if (function) return {function, module.unit()};
  const Method method = *module.method(name);
  return {method.function(), *method.self()->type()->unit()};
}

}  // namespace

absl::StatusOr<EntryPoint> EntryPoint::read(Invocation& invocation, size_t operand) {
  COCO_CHECK(operand < invocation.operands().size(), "EntryPoint::read",
             "there is no such operand");
  COCO_ASSIGN_OR_RETURN(const Module module, invocation.read_model(invocation.operands()[operand]));
  COCO_ASSIGN_OR_RETURN(EntryPoint entry, find(invocation, module));
  if (invocation.has("inputs") || invocation.has("outputs")) return entry.cut(invocation);
  return entry;
}

absl::StatusOr<EntryPoint> EntryPoint::cut(Invocation& invocation) const {
  COCO_ASSIGN_OR_RETURN(const std::unique_ptr<Graph> whole, flat_graph());
  // A name may have a comma in it.
  const auto names_in = [&](const char* flag) {
    const std::vector<std::string> given = invocation.values(flag);
    const auto is_name = [&](const std::string& text) { return find_value(*whole, text).ok(); };
    return std::all_of(given.begin(), given.end(), is_name) ? given : invocation.split_values(flag);
  };
  std::vector<std::string> outputs = names_in("outputs");
  for (size_t i = 0; !invocation.has("outputs") && i < whole->num_outputs(); ++i) {
    if (whole->output_name(i).empty())
      whole->body()->set_output_name(i, absl::StrCat("output_", i));
    outputs.emplace_back(whole->output_name(i));
  }
  COCO_ASSIGN_OR_RETURN(std::shared_ptr<const Graph> part,
                        extract_subgraph(*whole, names_in("inputs"), outputs));
  return with_graph(invocation, std::move(part));
}

absl::StatusOr<EntryPoint> EntryPoint::with_graph(
    Invocation& invocation, std::shared_ptr<const Graph> graph,
    std::vector<std::shared_ptr<const Graph>> callees) const {
  COCO_CHECK(graph && std::count(callees.begin(), callees.end(), nullptr) == 0,
             "EntryPoint::with_graph", "a graph is null");
  // It keeps its name, by which --method finds it again.
  const std::string name = name_.substr(name_.rfind('.') + 1);
  Module module(graph->name(), invocation.unit_options());
  Declaration method{name, nullptr, std::move(graph)};
  COCO_ASSIGN_OR_RETURN(method.schema, schema_with_defaults(schema(), *method.graph));
  std::vector<Declaration> functions;
  functions.reserve(callees.size());
  for (std::shared_ptr<const Graph>& callee : callees)
    functions.push_back({callee->name(), nullptr, std::move(callee)});
  COCO_RETURN_IF_ERROR(module.define({std::move(method)}, std::move(functions)));
  return EntryPoint(module, name, nullptr);
}

absl::StatusOr<EntryPoint> EntryPoint::find(Invocation& invocation, const Module& module) {
  std::vector<std::string> names;
  for (const Method& method : module.methods()) names.emplace_back(method.name());
  const size_t methods = names.size();
  for (const std::shared_ptr<Function>& function : module.unit().functions()) {
    if (!function->is_method()) names.push_back(function->qualname().str());
  }

  const bool has_forward = std::find(names.begin(), names.end(), "forward") != names.end();
  const bool has_one = !has_forward && (methods == 1 || names.size() == 1);
  const std::string name = invocation.value("method", has_one ? names[0] : "forward");
  if (module.method(name).ok()) return EntryPoint(module, name, nullptr);
  std::shared_ptr<Function> function = module.unit().find_function(name);
  if (function && !function->is_method()) return EntryPoint(module, name, std::move(function));

  if (invocation.has("method")) {
    const std::string hint = internal::did_you_mean(name, names);
    return error("the model has no method or function ", quote(name),
                 hint.empty() && !names.empty() ? "; it has " + some_of(names) : hint);
  }
  if (names.empty()) return error("the model has no method or function");
  return invocation.misuse("the model has no forward, so --method must name one of: ",
                           some_of(names));
}

absl::StatusOr<FunctionSchema> EntryPoint::schema() const {
  return function_ ? function_->schema() : module_.method(name_)->schema();
}

absl::StatusOr<StackValue> EntryPoint::run(Stack arguments, const RunOptions& options) const {
  COCO_ASSIGN_OR_RETURN(const FunctionSchema signature, schema());
  COCO_RETURN_IF_ERROR(
      internal::match_arguments(name_, signature.arguments, arguments.size(), {}).status());
  while (arguments.size() < signature.arguments.size())
    arguments.push_back(*signature.arguments[arguments.size()].default_value);
  COCO_RETURN_IF_ERROR(function_ ? function_->run(arguments, options)
                                 : module_.method(name_)->run(arguments, options));
  return std::move(arguments.back());
}

absl::StatusOr<std::vector<std::string>> EntryPoint::output_names() const {
  const auto [function, unit] = find_definition(module_, name_, function_);
  COCO_ASSIGN_OR_RETURN(const auto graph, unit.graph_of(function->qualname().str()));
  std::vector<std::string> names;
  for (size_t i = 0; graph && i < graph->num_outputs(); ++i)
    names.emplace_back(graph->output_name(i));
  return names;
}

std::map<std::string, int64_t> EntryPoint::default_sizes() const {
  const auto [function, unit] = find_definition(module_, name_, function_);
  const auto graph = unit.graph_of(function->qualname().str()).value_or(nullptr);
  return graph ? coco::default_sizes(*graph) : std::map<std::string, int64_t>();
}

absl::StatusOr<std::unique_ptr<Graph>> EntryPoint::flat_graph() const {
  const auto [function, unit] = find_definition(module_, name_, function_);
  std::unique_ptr<Graph> graph;
  if (function_) {
    COCO_ASSIGN_OR_RETURN(const std::shared_ptr<const Graph> original, unit.graph_of(name_));
    if (!original) return error(name_, " is a builtin, and has no graph");
    graph = original->clone();
  } else {
    COCO_ASSIGN_OR_RETURN(graph, module_.freeze(name_));
  }
  COCO_RETURN_IF_ERROR(
      inline_calls(*graph, unit, {nullptr, unit.max_inlined_ops(), /*inline_partitions=*/true}));
  return graph;
}

absl::Status EntryPoint::edit(absl::FunctionRef<absl::Status(Graph&, const SymbolTable&)> change) {
  const auto [function, unit] = find_definition(module_, name_, function_);
  COCO_ASSIGN_OR_RETURN(const auto original, unit.graph_of(function->qualname().str()));
  if (!original) return error(name_, " is a builtin, and has no graph");
  COCO_ASSIGN_OR_RETURN(const FunctionSchema old_signature, schema());
  COCO_ASSIGN_OR_RETURN(const auto parameters, static_cast<GraphFunction&>(*function).parameters());

  const std::shared_ptr<Graph> graph = original->clone();
  std::vector<Handle<Value>> old_inputs;
  for (Value* input : graph->body()->arguments())
    old_inputs.push_back(graph->manager().handle(input));
  COCO_RETURN_IF_ERROR(change(*graph, unit));
  COCO_ASSIGN_OR_RETURN(const FunctionSchema signature,
                        schema_after_edit(old_signature, *original, old_inputs, *graph));
  Declaration declaration{
      function->qualname().str(), nullptr, graph, nullptr, signature, function->doc_string(),
      function->location()};
  if (!parameters.empty()) {
    declaration.graph = nullptr;
    declaration.creator = [&](FunctionBuilder& builder) {
      std::vector<std::string> paths;
      paths.reserve(parameters.size());
      for (const NamedParameter& parameter : parameters) paths.push_back(parameter.path);
      internal::copy_with_parameters(*graph, paths, builder);
      return absl::OkStatus();
    };
  }
  COCO_ASSIGN_OR_RETURN(const auto replacement, unit.replace_function(std::move(declaration)));
  if (function_) function_ = replacement;
  return absl::OkStatus();
}

absl::Status apply_layout_flags(Invocation& invocation, Graph& graph) {
  for (const std::string& name : invocation.values("channels-last")) {
    const absl::Status status = move_channels_last(graph, name);
    if (!absl::IsNotFound(status)) COCO_RETURN_IF_ERROR(with_context(status, "--channels-last"));
    if (status.ok()) continue;
    std::vector<std::string> names;
    for (const Value* input : graph.body()->arguments()) names.push_back(input->name());
    for (size_t i = 0; i < graph.num_outputs(); ++i) names.push_back(graph.output_name(i));
    names.erase(std::remove(names.begin(), names.end(), ""), names.end());
    return error("--channels-last: ", status.message(), "; there are ", some_of(names));
  }
  return absl::OkStatus();
}

}  // namespace coco
