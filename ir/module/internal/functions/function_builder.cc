#include "coco/ir/module/function_builder.h"

#include <algorithm>

#include "coco/core/diagnostic.h"
#include "coco/core/internal/errors/call_trace.h"
#include "coco/core/located_status.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/module/internal/units/unit.h"
#include "coco/ir/module/module.h"

namespace coco {
namespace {

using internal::Definition;

// Such a function says little until it is inlined where the types are known.
bool has_untyped_input(const Graph& graph) {
  const auto inputs = graph.body()->arguments();
  return std::any_of(inputs.begin(), inputs.end(),
                     [](const Value* input) { return !input->type().has_rank(); });
}

// The callee's unit, as a caller in another one sees it.
class ForeignUnit final : public SymbolTable {
 public:
  explicit ForeignUnit(const SymbolTable& unit) : unit_(unit) {}

  absl::StatusOr<std::shared_ptr<const Graph>> graph_of(absl::string_view name) const override {
    auto graph = unit_.graph_of(name);
    if (graph.ok() && !*graph)
      return error(name, " is a builtin, which only its own unit can call");
    return graph;
  }

 private:
  const SymbolTable& unit_;
};

}  // namespace

FunctionBuilder::FunctionBuilder(GraphFunction& function, std::shared_ptr<Graph> graph)
    : Builder(*graph),
      function_(function),
      graph_(std::move(graph)),
      self_(function.is_method() ? function.unit_->self() : nullptr) {}

absl::StatusOr<std::shared_ptr<const Definition>> FunctionBuilder::build(
    GraphFunction& function, const GraphFunction::Source& source) {
  const auto placed = [&](const absl::Status& status) {
    return error_at(function.location(), with_context(status, function.qualname().str()));
  };
  const auto finish = [&](std::shared_ptr<const Graph> graph,
                          std::vector<NamedParameter> parameters) {
    auto definition =
        Definition::make(std::move(graph), function.declared_schema_, std::move(parameters));
    if (!definition.ok()) definition = placed(definition.status());
    return definition;
  };
  if (source.graph) return finish(source.graph, {});

  // On the heap, since creators nest.
  const std::unique_ptr<FunctionBuilder> builder(
      new FunctionBuilder(function, std::make_shared<Graph>(std::string(function.name()))));
  if (function.declared_schema_) {
    for (const Argument& argument : function.declared_schema_->arguments) {
      builder->add_input(argument.name, argument.type.graph_type());
    }
  }
  absl::Status returned = source.creator(*builder);
  // The creator's own error comes first: it may be the builder's, with more said.
  const absl::Status& status = builder->status();
  if (!returned.ok() && returned != status) return returned;
  if (!status.ok())
    return builder->has_refused_ || builder->location().is_known() ? status : placed(status);
  builder->move_parameters_last();
  return finish(std::move(builder->graph_), std::move(builder->parameters_));
}

void FunctionBuilder::move_parameters_last() {
  if (parameters_.empty()) return;
  if (parameter_inputs_.at(parameters_[0].parameter)->index() + parameters_.size() ==
      graph_->num_inputs())
    return;
  for (const NamedParameter& named : parameters_) {
    Value* old = parameter_inputs_.at(named.parameter);
    old->replace_all_uses_with(add_input(old->name(), old->type()));
    graph_->body()->remove_argument(old->index());
  }
}

absl::Status FunctionBuilder::refuse(const absl::Status& status) {
  has_refused_ |= this->status().ok();
  fail(status);
  return status;
}

absl::Status FunctionBuilder::refuse_here(const absl::Status& problem) {
  return refuse(location().is_known() ? error_at(location(), problem)
                                      : with_context(problem, function_.qualname().str()));
}

Value* FunctionBuilder::get_or_add_parameter(absl::string_view path) {
  const absl::StatusOr<Parameter> parameter =
      self_ ? Module(self_).parameter(path) : error("only a method has parameters");
  if (!parameter.ok()) {
    refuse_here(parameter.status()).IgnoreError();
    return apply<Opaque>({});  // So that the creator can go on.
  }
  Value*& input = parameter_inputs_[*parameter];
  if (!input) {
    input = add_input(absl::StrCat("self.", path), parameter->value().type());
    parameters_.push_back({std::string(path), *parameter});
  }
  return input;
}

FunctionBuilder::Results FunctionBuilder::emit(absl::string_view name, Operands arguments,
                                               bool inlines) {
  const absl::StatusOr<Method> method = self_ ? Module(self_).method(name) : absl::UnknownError("");
  if (method.ok()) {
    return emit(*method->function(), std::string(QualifiedName(std::string(name)).prefix()),
                arguments, inlines);
  }
  const auto function = function_.unit_->get(name);
  if (!function.ok()) return refuse_here(self_ ? method.status() : function.status());
  return emit(**function, "", arguments, inlines);
}

FunctionBuilder::Results FunctionBuilder::emit(const Method& callee, Operands arguments,
                                               bool inlines) {
  COCO_CHECK(callee.function(), "FunctionBuilder::emit_call", "the method has been moved from");
  if (callee.self() == self_) return emit(*callee.function(), "", arguments, inlines);
  for (const NamedModule& named :
       self_ ? Module(self_).named_modules() : std::vector<NamedModule>()) {
    if (named.module.object() == callee.self())
      return emit(*callee.function(), named.path, arguments, inlines);
  }
  return refuse_here(error(callee.function()->qualname().str(),
                           " is a method of a module that is not inside this one"));
}

absl::StatusOr<std::shared_ptr<const Definition>> FunctionBuilder::definition_of(
    GraphFunction& callee, bool is_related) {
  if (!is_related) {
    // Waiting for an unrelated unit's lock could deadlock.
    const GraphFunction::Published published = callee.published();
    if (published.definition) return published.definition;
    return refuse_here(
        published.failure.ok()
            ? error(callee.qualname().str(), " is of another unit, so it must be defined first")
            : published.failure);
  }
  auto definition = callee.definition();
  if (definition.ok()) return definition;
  // A callee that has not failed was never started: the fault is this call's.
  if (callee.state() != GraphFunction::State::kFailed) return refuse_here(definition.status());
  return refuse(internal::called_from(definition.status(), location(), function_.qualname().str()));
}

FunctionBuilder::Results FunctionBuilder::emit(Function& callee, const std::string& module_path,
                                               Operands arguments, bool inlines) {
  const std::string& name = callee.qualname().str();
  GraphFunction* graph_function = internal::as_graph_function(&callee);
  const bool is_ours = graph_function ? graph_function->unit_ == function_.unit_
                                      : function_.unit_->find(name).get() == &callee;
  inlines = inlines && graph_function;
  if (callee.is_method() && !graph_function)
    return refuse_here(error(name, " is a builtin method, which a graph cannot call"));
  if (callee.is_method() && (!self_ || (!is_ours && module_path.empty()))) {
    return refuse_here(error(name, " is a method, so it can only be called through its module"));
  }
  if (!inlines && !is_ours)
    return refuse_here(error(name, " is not in this unit, so a Call cannot name it"));

  std::shared_ptr<const Definition> definition;
  Call::Attributes signature;
  if (!graph_function) {
    COCO_ASSIGN_OR_RETURN(const FunctionSchema schema, callee.schema());
    signature = internal::signature_of(name, schema);
  } else if (const auto& declared = graph_function->declared_schema_;
             !inlines && !callee.is_method() && declared && !declared->results.empty() &&
             graph_function->state() != GraphFunction::State::kFailed) {
    signature = internal::signature_of(name, *declared);
  } else {
    COCO_ASSIGN_OR_RETURN(definition,
                          definition_of(*graph_function, is_ours || !module_path.empty()));
    signature = internal::signature_of(name, *definition->graph);
  }

  const size_t expected =
      definition ? definition->schema.arguments.size() : signature.inputs.size();
  if (arguments.size() != expected) {
    return refuse_here(error(name, " takes ", internal::count_of(expected, "argument"),
                             ", but is given ", arguments.size()));
  }
  absl::InlinedVector<Value*, 8> operands(arguments.begin(), arguments.end());
  for (size_t i = 0; definition && i < definition->parameters.size(); ++i) {
    operands.push_back(
        get_or_add_parameter(QualifiedName(module_path, definition->parameters[i].path).str()));
  }
  Call* call = create<Call>(operands, signature);
  COCO_RETURN_IF_ERROR(status());
  if (!inlines) return std::vector<Value*>(call->results().begin(), call->results().end());

  // A Call that is copied to another unit would lose its meaning.
  const InlineOptions options{is_ours ? has_untyped_input : nullptr,
                              function_.unit_->options().max_inlined_ops};
  const SymbolTable& unit = *graph_function->unit_;
  Results results =
      is_ours ? internal::inline_call(call, *definition->graph, unit, options)
              : internal::inline_call(call, *definition->graph, ForeignUnit(unit), options);
  return results.ok() ? results : refuse(results.status());
}

}  // namespace coco
