// A unit's table of functions. Defining and compiling them is in unit_definition.cc.
#include "coco/ir/module/unit.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_join.h"
#include "coco/core/diagnostic.h"
#include "coco/core/text.h"
#include "coco/ir/graph/describe.h"

namespace coco::internal {

Unit::FunctionPtr Unit::find(absl::string_view name) const {
  const std::lock_guard lock(table_mutex_);
  const auto found = table_.find(name);
  return found == table_.end() ? nullptr : found->second.function;
}

absl::StatusOr<Unit::FunctionPtr> Unit::get(absl::string_view name) const {
  if (FunctionPtr function = find(name)) return function;
  std::vector<std::string> names;
  for (const FunctionPtr& function : functions()) names.push_back(function->qualname().str());
  return absl::NotFoundError(
      absl::StrCat("there is no function ", quote(name), did_you_mean(name, names)));
}

std::vector<Unit::FunctionPtr> Unit::functions() const {
  const std::lock_guard lock(table_mutex_);
  std::vector<const Entry*> entries;
  for (const auto& named : table_) entries.push_back(&named.second);
  std::sort(entries.begin(), entries.end(), [](auto* a, auto* b) { return a->order < b->order; });
  std::vector<FunctionPtr> functions;
  functions.reserve(entries.size());
  for (const Entry* entry : entries) functions.push_back(entry->function);
  return functions;
}

absl::StatusOr<std::shared_ptr<const Graph>> Unit::graph_of(absl::string_view name) const {
  COCO_ASSIGN_OR_RETURN(const FunctionPtr function, get(name));
  const GraphFunction* graph_function = as_graph_function(function.get());
  if (!graph_function) return nullptr;
  const GraphFunction::Published published = graph_function->published();
  if (published.definition) return published.definition->graph;
  return published.failure.ok() ? error(name, " is not defined yet") : published.failure;
}

absl::StatusOr<Unit::FunctionPtr> Unit::make_function(Declaration declaration, bool is_method) {
  Declaration& d = declaration;
  COCO_CHECK(int{!!d.creator} + int{!!d.graph} + int{!!d.builtin} == 1, "Declaration",
             d.name + " needs exactly one of a creator, a graph and a builtin");
  COCO_CHECK(d.schema || !d.builtin, "Declaration", "the builtin " + d.name + " needs a schema");
  if (d.name.empty() || d.name.back() == '.')
    return located(d.location, error("a function needs a name"));
  if (d.schema) {
    const absl::Status status = d.schema->validate();
    if (!status.ok()) return located(d.location, within(d.name, status));
  }

  Function::Header header{std::move(d.name), std::move(d.doc_string), std::move(d.location),
                          is_method};
  if (d.builtin) {
    return FunctionPtr(
        new BuiltinFunction(std::move(header), *std::move(d.schema), std::move(d.builtin)));
  }
  std::shared_ptr<GraphFunction> function(new GraphFunction(std::move(header), shared_from_this()));
  function->creator_ = std::move(d.creator);
  function->given_graph_ = std::move(d.graph);
  function->declared_schema_ = std::move(d.schema);
  return function;
}

void Unit::put(const FunctionPtr& function) {
  const std::lock_guard lock(table_mutex_);
  // The key views the old function's name, so a replacement needs a new one.
  const auto old = table_.extract(function->qualname().str());
  table_.emplace(function->qualname().str(),
                 Entry{function, old ? old.mapped().order : declared_++});
}

void Unit::take_out(const FunctionPtr& function, const char* how) {
  {
    const std::lock_guard lock(table_mutex_);
    const auto found = table_.find(function->qualname().str());
    if (found != table_.end() && found->second.function == function) table_.erase(found);
  }
  function->retire(how);
}

absl::StatusOr<Unit::FunctionPtr> Unit::declare(Declaration declaration, bool is_method) {
  const std::lock_guard lock(definition_mutex_);
  if (const FunctionPtr first = find(declaration.name)) {
    const Location& place = first->location();
    return located(declaration.location, absl::AlreadyExistsError(absl::StrCat(
                                             declaration.name, " is already defined",
                                             place.is_known() ? " at " : "", place.to_string())));
  }
  COCO_ASSIGN_OR_RETURN(FunctionPtr function, make_function(std::move(declaration), is_method));
  put(function);
  if (open_batches_ > 0) {
    function->is_provisional_ = true;
    undo_.push_back({function, /*was_declared=*/false, nullptr});
  }
  return function;
}

absl::Status Unit::define_batch(std::vector<Declaration> batch, bool are_methods) {
  const std::lock_guard lock(definition_mutex_);
  const size_t first = undo_.size();
  if (open_batches_++ == 0) open_below_batch_ = open_.size();
  absl::Status status;
  for (size_t i = 0; i < batch.size() && status.ok(); ++i) {
    status = declare(std::move(batch[i]), are_methods).status();
  }
  for (size_t i = 0; i < batch.size() && status.ok(); ++i)
    status = undo_[first + i].function->ensure_defined();

  if (--open_batches_ > 0 && status.ok()) return status;
  for (; undo_.size() > first; undo_.pop_back()) {
    const FunctionPtr function = undo_.back().function;
    function->is_provisional_ = false;
    if (status.ok()) continue;
    if (undo_.back().was_declared) {
      as_graph_function(function.get())->creator_ = std::move(undo_.back().creator);
      as_graph_function(function.get())->publish({});
    } else {
      take_out(function, "withdrawn, because its batch failed");
    }
  }
  return status;
}

absl::Status Unit::check_idle(const Function& function) const {
  if (is_idle()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat(function.qualname().str(),
                   " cannot be removed or replaced while its unit defines or compiles"));
}

std::vector<std::pair<Unit::FunctionPtr, const Call*>> Unit::callers_of(
    absl::string_view name) const {
  std::vector<std::pair<FunctionPtr, const Call*>> callers;
  for (const FunctionPtr& function : functions()) {
    const GraphFunction* caller = as_graph_function(function.get());
    if (!caller || !caller->published_.definition) continue;
    for (const Call* call : caller->published_.definition->calls) {
      if (call->attributes().callee == name) callers.emplace_back(function, call);
    }
  }
  return callers;
}

absl::StatusOr<Unit::FunctionPtr> Unit::replace(Declaration declaration) {
  const std::lock_guard lock(definition_mutex_);
  COCO_ASSIGN_OR_RETURN(const FunctionPtr old, get(declaration.name));
  COCO_RETURN_IF_ERROR(check_idle(*old));
  COCO_ASSIGN_OR_RETURN(FunctionPtr function,
                        make_function(std::move(declaration), old->is_method()));
  COCO_ASSIGN_OR_RETURN(const Call::Attributes signature, signature_of(*function));
  for (const auto& [caller, call] : callers_of(signature.callee)) {
    const absl::Status status = check_signature(call->attributes(), signature);
    if (!status.ok()) return within(caller->qualname().str(), error_at(call, status));
  }
  if (const GraphFunction* graph_function = as_graph_function(function.get())) {
    COCO_RETURN_IF_ERROR(check_new_calls(*function, *graph_function->published_.definition));
  }
  put(function);
  old->retire("replaced");
  forget_code_of_callers(signature.callee);
  return function;
}

absl::Status Unit::remove(absl::string_view name) {
  const std::lock_guard lock(definition_mutex_);
  COCO_ASSIGN_OR_RETURN(const FunctionPtr function, get(name));
  COCO_RETURN_IF_ERROR(check_idle(*function));
  std::vector<std::string> callers;
  for (const auto& caller : callers_of(name)) callers.push_back(caller.first->qualname().str());
  callers.erase(std::unique(callers.begin(), callers.end()), callers.end());
  if (!callers.empty()) {
    return absl::FailedPreconditionError(
        absl::StrCat(name, " is still called by ", absl::StrJoin(callers, ", ")));
  }
  take_out(function, "removed");
  return absl::OkStatus();
}

void Unit::drop_all() {
  const std::lock_guard lock(definition_mutex_);
  COCO_CHECK(is_idle(), "CompilationUnit::drop_all_functions",
             "the unit is defining or compiling a function");
  decltype(table_) dropped;
  {
    const std::lock_guard table_lock(table_mutex_);
    dropped.swap(table_);
  }
  for (const auto& named : dropped) named.second.function->retire("dropped");
}

void Unit::copy_from(const Unit& source,
                     absl::FunctionRef<Parameter(const std::string& path)> rebind) {
  const std::lock_guard lock(source.definition_mutex_);
  COCO_CHECK(source.open_.empty(), "Module::clone", "one of the module's methods is being defined");
  for (const FunctionPtr& function : source.functions()) {
    const GraphFunction* from = as_graph_function(function.get());
    if (!from) {
      put(static_cast<BuiltinFunction&>(*function).copy());
      continue;
    }
    const std::shared_ptr<GraphFunction> to(new GraphFunction(from->header_, shared_from_this()));
    to->creator_ = from->creator_;
    to->given_graph_ = from->given_graph_;
    to->declared_schema_ = from->declared_schema_;
    to->published_ = {from->published_.state, from->published_.failure, nullptr, nullptr};
    if (from->published_.definition) {
      auto definition = std::make_shared<Definition>(*from->published_.definition);
      for (NamedParameter& named : definition->parameters) named.parameter = rebind(named.path);
      to->published_.definition = std::move(definition);
    }
    put(to);
  }
}

}  // namespace coco::internal
