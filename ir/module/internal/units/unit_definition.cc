// How a unit defines and compiles its functions. Both follow Call ops with a stack on the heap, so
// only creators that inline one another use the thread's.
#include <algorithm>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_join.h"
#include "coco/core/internal/errors/call_trace.h"
#include "coco/core/located_status.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/module/function_builder.h"
#include "coco/ir/module/internal/units/unit.h"

namespace coco::internal {
namespace {

using State = GraphFunction::State;

// Across units, since a creator may set off a submodule's.
thread_local int running_creators = 0;

absl::Status recursion(absl::Span<const absl::string_view> cycle) {
  return error("recursion is not allowed: ", absl::StrJoin(cycle, " -> "));
}

}  // namespace

absl::Status Unit::define(GraphFunction& function) {
  note_use_of(function);
  if (function.published_.state == State::kDefining) return cycle_error(function);
  if (function.published_.state != State::kDeclared) return function.published_.failure;
  if (running_creators >= options_.max_creator_depth) {
    return absl::ResourceExhaustedError(
        absl::StrCat("defining ", function.qualname().str(), " would nest creators more than ",
                     options_.max_creator_depth,
                     " deep; define the callees first, or declare their schemas and keep the calls "
                     "with emit_call"));
  }

  const size_t base = open_.size();
  const absl::Cleanup if_thrown = [&] {
    if (open_.size() > base) abandon_definitions(base);
  };
  absl::Status status = begin_definition(function);
  while (true) {
    const Open& top = open_.back();
    if (status.ok() && top.calls_checked < top.definition->calls.size()) {
      status = check_next_call();
      continue;
    }
    end_definition(status);
    if (open_.size() == base) return status;
    if (status.ok()) continue;
    const Open& caller = open_.back();
    const Location& site = caller.definition->calls[caller.calls_checked]->location();
    status = called_from(status, site, caller.function->qualname().str());
  }
}

// Opens the function and builds its graph.
absl::Status Unit::begin_definition(GraphFunction& function) {
  const size_t level = open_.size();
  open_.push_back({&function, {}, nullptr, 0, function.is_provisional_});
  function.publish({State::kDefining, absl::OkStatus(), nullptr, nullptr});

  GraphFunction::Source source = std::exchange(function.source_, {});
  ++running_creators;
  const absl::Cleanup leave = [&] {
    --running_creators;
    open_[level].source = std::move(source);
  };
  COCO_ASSIGN_OR_RETURN(open_[level].definition, FunctionBuilder::build(function, source));
  return absl::OkStatus();
}

// After an exception, the functions that were open are as if they had never been started.
void Unit::abandon_definitions(size_t base) {
  for (; open_.size() > base; open_.pop_back()) {
    GraphFunction& function = *open_.back().function;
    function.source_ = std::move(open_.back().source);
    function.publish({});
  }
}

// Checks one call of the top function, or first opens its callee.
absl::Status Unit::check_next_call() {
  const Call* call = open_.back().definition->calls[open_.back().calls_checked];
  const absl::StatusOr<FunctionPtr> callee = get(call->attributes().callee);
  if (!callee.ok()) return error_at(call, callee.status());
  note_use_of(**callee);
  if (GraphFunction* function = as_graph_function(callee->get())) {
    const State state = function->published_.state;
    if (state == State::kDeclared) return begin_definition(*function);
    if (state == State::kDefining) return error_at(call, cycle_error(*function));
  }
  COCO_RETURN_IF_ERROR(check_call(call, **callee));
  ++open_.back().calls_checked;
  return absl::OkStatus();
}

absl::Status Unit::check_call(const Call* call, Function& callee) {
  const absl::StatusOr<Call::Attributes> signature = signature_of(callee);
  if (!signature.ok()) return called_from(signature.status(), call->location(), describe(call));
  const absl::Status status = check_signature(call->attributes(), *signature);
  return status.ok() ? status : error_at(call, status);
}

void Unit::end_definition(const absl::Status& status) {
  Open top = std::move(open_.back());
  open_.pop_back();
  GraphFunction& function = *top.function;
  function.publish({status.ok() ? State::kDefined : State::kFailed, status,
                    status.ok() ? std::move(top.definition) : nullptr, nullptr});
  // A failure may be for want of a function that the corrected batch will have.
  const bool depends_on_batch = top.uses_batch || (is_in_batch_ && !status.ok());
  if (depends_on_batch && !function.is_provisional_) {
    function.is_provisional_ = true;
    undo_.push_back(
        {find(function.qualname().str()), /*was_declared=*/true, std::move(top.source)});
  }
}

// An earlier function that comes to depend on a batch must be declared again if the batch fails.
void Unit::note_use_of(const Function& function) {
  if (!function.is_provisional_) return;
  for (size_t level = open_.size(); level > open_below_batch_ && !open_[level - 1].uses_batch;
       --level) {
    open_[level - 1].uses_batch = true;
  }
}

absl::Status Unit::cycle_error(const GraphFunction& function) const {
  std::vector<absl::string_view> cycle;
  for (const Open& open : open_) {
    if (!cycle.empty() || open.function == &function)
      cycle.emplace_back(open.function->qualname().str());
  }
  cycle.emplace_back(function.qualname().str());
  return recursion(cycle);
}

absl::StatusOr<Call::Attributes> Unit::signature_of(Function& function) {
  if (GraphFunction* graph_function = as_graph_function(&function)) {
    COCO_ASSIGN_OR_RETURN(const auto definition, graph_function->definition());
    return internal::signature_of(function.qualname().str(), *definition->graph);
  }
  COCO_ASSIGN_OR_RETURN(const FunctionSchema schema, function.schema());
  return internal::signature_of(function.qualname().str(), schema);
}

absl::Status Unit::check_new_calls(const Function& function, const Definition& definition) {
  for (const Call* call : definition.calls) {
    const absl::StatusOr<FunctionPtr> callee = get(call->attributes().callee);
    COCO_RETURN_IF_ERROR(callee.ok() ? check_call(call, **callee)
                                     : error_at(call, callee.status()));
  }
  // Everything below is defined now, and has no cycle unless it leads back here.
  std::vector<std::pair<const Definition*, size_t>> path = {{&definition, 0}};
  absl::flat_hash_set<absl::string_view> seen;
  while (!path.empty()) {
    auto& [current, next] = path.back();
    if (next == current->calls.size()) {
      path.pop_back();
      continue;
    }
    const std::string& name = current->calls[next++]->attributes().callee;
    if (name == function.qualname().str()) {
      std::vector<absl::string_view> cycle = {name};
      for (const auto& [caller, after] : path)
        cycle.emplace_back(caller->calls[after - 1]->attributes().callee);
      return error_at(definition.calls[path[0].second - 1], recursion(cycle));
    }
    const GraphFunction* callee = as_graph_function(find(name).get());
    if (callee && seen.insert(name).second)
      path.emplace_back(callee->published_.definition.get(), 0);
  }
  return absl::OkStatus();
}

void Unit::forget_code_of_callers(const std::string& name) {
  absl::flat_hash_map<absl::string_view, std::vector<GraphFunction*>> callers;
  for (const FunctionPtr& function : functions()) {
    GraphFunction* caller = as_graph_function(function.get());
    if (!caller || !caller->published_.definition) continue;
    for (const Call* call : caller->published_.definition->calls) {
      callers[call->attributes().callee].push_back(caller);
    }
  }
  for (std::vector<absl::string_view> changed = {name}; !changed.empty();) {
    const auto entry = callers.extract(changed.back());
    changed.pop_back();
    if (!entry) continue;
    for (GraphFunction* caller : entry.mapped()) {
      caller->publish({State::kDefined, absl::OkStatus(), caller->published_.definition, nullptr});
      changed.emplace_back(caller->qualname().str());
    }
  }
}

absl::Status Unit::compile(GraphFunction& function) {
  COCO_RETURN_IF_ERROR(define(function));
  if (function.published_.runnable) return absl::OkStatus();

  const size_t base = compiling_.size();
  const absl::Cleanup close = [&] {
    for (; compiling_.size() > base; compiling_.pop_back())
      compiling_.back().function->is_compiling_ = false;
  };
  absl::Status status = begin_compiling(function);
  while (status.ok() && compiling_.size() > base) status = continue_compiling();
  if (compiling_.size() == base) return status;
  return with_message(status, absl::StrCat(status.message(), "\n  in ",
                                           compiling_.back().function->qualname().str()));
}

// Opens the function and runs the hook. That comes first, since it decides which calls remain.
absl::Status Unit::begin_compiling(GraphFunction& function) {
  const std::string& name = function.qualname().str();
  if (function.is_compiling_) return error(name, " is needed while it is being compiled");
  COCO_RETURN_IF_ERROR(define(function));
  function.is_compiling_ = true;
  std::shared_ptr<const Graph> graph = function.published_.definition->graph;
  compiling_.push_back({&function, nullptr, {}});
  if (options_.pre_optimize) {
    const std::shared_ptr<Graph> copy = graph->clone();
    COCO_RETURN_IF_ERROR(options_.pre_optimize(*copy, *this));
    COCO_RETURN_IF_ERROR(
        check_signature(internal::signature_of(name, *graph), internal::signature_of(name, *copy)));
    graph = copy;
  }
  compiling_.back() = {&function, graph, calls_in(*graph)};
  return absl::OkStatus();
}

// Opens a callee of the top function, or compiles that once linking would find them all ready.
absl::Status Unit::continue_compiling() {
  Compiling& top = compiling_.back();
  while (!top.calls_left.empty()) {
    GraphFunction* callee =
        as_graph_function(find(top.calls_left.back()->attributes().callee).get());
    top.calls_left.pop_back();
    if (callee && !callee->published_.runnable) return begin_compiling(*callee);
  }

  CompileOptions options;
  options.link = [&](const std::string& callee) -> absl::StatusOr<Callee> {
    COCO_ASSIGN_OR_RETURN(const FunctionPtr function, get(callee));
    COCO_ASSIGN_OR_RETURN(const auto runnable, function->runnable());
    return runnable->callee();
  };
  const Backend no_kernels;
  auto code = Code::compile(*top.graph, options_.backend ? *options_.backend : no_kernels, options);
  if (!options_.backend && absl::IsUnimplemented(code.status())) {
    return with_message(
        code.status(),
        absl::StrCat(
            code.status().message(),
            "\n  the unit has no backend: set UnitOptions::backend, which is `unit.backend` in the "
            "options that load a model, to a copy of cpu::backend()"));
  }
  COCO_RETURN_IF_ERROR(code.status());
  GraphFunction& function = *top.function;
  const std::shared_ptr<const Definition>& definition = function.published_.definition;
  function.publish({State::kDefined, absl::OkStatus(), definition,
                    make_runnable(function.qualname().str(), definition, *std::move(code))});
  function.is_compiling_ = false;
  compiling_.pop_back();
  return absl::OkStatus();
}

}  // namespace coco::internal
