// A unit's table of functions. Defining and compiling them is in unit_definition.cc.
#include "coco/ir/module/internal/units/unit.h"

#include <algorithm>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_join.h"
#include "coco/core/diagnostic.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/located_status.h"
#include "coco/ir/graph/describe.h"

namespace coco::internal {

Unit::Lock::Lock(Unit& unit) : unit_(unit) {
  unit_.definition_mutex_.lock();
  ++unit_.locks_;
}

Unit::Lock::~Lock() {
  while (unit_.locks_ == 1 && std::exchange(unit_.is_to_drop_, false)) unit_.retire_all();
  --unit_.locks_;
  unit_.definition_mutex_.unlock();
}

Unit::FunctionPtr Unit::find(absl::string_view name) const {
  const std::scoped_lock lock(table_mutex_);
  const auto found = table_.empty() ? table_.end() : table_.find(name);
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
  const std::scoped_lock lock(table_mutex_);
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

absl::StatusOr<Unit::FunctionPtr> Unit::make_function(Declaration&& d, bool is_method) {
  COCO_CHECK(int{!!d.creator} + int{!!d.graph} + int{!!d.builtin} == 1, "Declaration",
             d.name + " needs exactly one of a creator, a graph and a builtin");
  COCO_CHECK(d.schema || !d.builtin, "Declaration", "the builtin " + d.name + " needs a schema");
  if (d.name.empty() || d.name.back() == '.')
    return error_at(d.location, error("a function needs a name"));
  if (d.schema) {
    const absl::Status status = d.schema->validate();
    if (!status.ok()) return error_at(d.location, with_context(status, d.name));
  }

  Function::Header header{std::move(d.name), std::move(d.doc_string), std::move(d.location),
                          is_method};
  if (d.builtin) {
    return FunctionPtr(
        new BuiltinFunction(std::move(header), *std::move(d.schema), std::move(d.builtin)));
  }
  auto function =
      std::make_shared<GraphFunction>(GraphFunction::Key(), std::move(header), shared_from_this());
  function->source_ = {std::move(d.creator), std::move(d.graph)};
  function->declared_schema_ = std::move(d.schema);
  return function;
}

void Unit::put(const FunctionPtr& function) {
  const std::scoped_lock lock(table_mutex_);
  constexpr size_t kUsualFunctions = 14;
  if (table_.size() == 1) table_.reserve(kUsualFunctions);  // In one step, and not in three.
  const absl::string_view name = function->qualname().str();
  const auto [entry, is_new] = table_.try_emplace(name, Entry{function, declared_++});
  if (is_new) return;
  // The key views the old function's name, so a replacement needs a new one.
  const size_t order = table_.extract(entry).mapped().order;
  table_.emplace(name, Entry{function, order});
}

void Unit::take_out(const FunctionPtr& function, const char* how) {
  {
    const std::scoped_lock lock(table_mutex_);
    const auto found = table_.find(function->qualname().str());
    if (found != table_.end() && found->second.function == function) table_.erase(found);
  }
  function->retire(how);
}

absl::StatusOr<Unit::FunctionPtr> Unit::declare(Declaration&& declaration, bool is_method) {
  const Lock lock(*this);
  if (const FunctionPtr first = find(declaration.name)) {
    const Location& place = first->location();
    return error_at(declaration.location, absl::AlreadyExistsError(absl::StrCat(
                                              declaration.name, " is already defined",
                                              place.is_known() ? " at " : "", place.to_string())));
  }
  COCO_ASSIGN_OR_RETURN(FunctionPtr function, make_function(std::move(declaration), is_method));
  put(function);
  if (is_in_batch_) {
    function->is_provisional_ = true;
    undo_.push_back({function, /*was_declared=*/false, {}});
  }
  return function;
}

absl::Status Unit::define_batch(std::vector<Declaration> functions,
                                std::vector<Declaration> methods) {
  const Lock lock(*this);
  if (is_in_batch_)
    return absl::FailedPreconditionError("a batch cannot be defined inside another");
  is_in_batch_ = true;
  bool has_succeeded = false;
  const absl::Cleanup end = [&] { end_batch(has_succeeded); };
  open_below_batch_ = open_.size();
  const size_t count = functions.size() + methods.size();
  undo_.reserve(count);
  {
    const std::scoped_lock table_lock(table_mutex_);
    if (table_.empty()) table_.reserve(count);
  }
  absl::Status status;
  for (size_t i = 0; i < count && status.ok(); ++i) {
    const bool is_method = i >= functions.size();
    status = declare(std::move(is_method ? methods[i - functions.size()] : functions[i]), is_method)
                 .status();
  }
  for (size_t i = 0; i < count && status.ok(); ++i) {
    if (GraphFunction* function = as_graph_function(undo_[i].function.get()))
      status = define(*function);
  }
  has_succeeded = status.ok();
  return status;
}

void Unit::end_batch(bool succeeded) {
  is_in_batch_ = false;
  for (Undo& undo : std::exchange(undo_, {})) {
    undo.function->is_provisional_ = false;
    if (succeeded) continue;
    if (undo.was_declared) {
      GraphFunction& function = *as_graph_function(undo.function.get());
      function.source_ = std::move(undo.source);
      function.publish({});
    } else {
      take_out(undo.function, "withdrawn, because its batch failed");
    }
  }
}

absl::Status Unit::check_idle(const Function& function, const char* how) const {
  if (open_.empty() && compiling_.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(function.qualname().str(), " cannot be ", how,
                                                    " while its unit defines or compiles"));
}

std::vector<std::pair<Unit::FunctionPtr, const Call*>> Unit::callers_of(
    absl::string_view name) const {
  std::vector<std::pair<FunctionPtr, const Call*>> callers;
  for (const FunctionPtr& function : functions()) {
    const GraphFunction* caller = as_graph_function(function.get());
    if (!caller) continue;
    const Definition* definition = caller->published_.definition.get();
    if (!definition && !caller->source_.graph) continue;
    for (const Call* call : definition ? definition->calls : calls_in(*caller->source_.graph)) {
      if (call->attributes().callee == name) callers.emplace_back(function, call);
    }
  }
  return callers;
}

std::vector<Parameter> Unit::parameters_of(Function& function) {
  std::vector<Parameter> parameters;
  const GraphFunction* graph_function = as_graph_function(&function);
  if (!graph_function || !graph_function->published_.definition) return parameters;
  for (const NamedParameter& named : graph_function->published_.definition->parameters) {
    parameters.push_back(named.parameter);
  }
  return parameters;
}

absl::StatusOr<Unit::FunctionPtr> Unit::replace(Declaration declaration) {
  const Lock lock(*this);
  COCO_ASSIGN_OR_RETURN(const FunctionPtr old, get(declaration.name));
  COCO_RETURN_IF_ERROR(check_idle(*old, "replaced"));
  COCO_ASSIGN_OR_RETURN(FunctionPtr function,
                        make_function(std::move(declaration), old->is_method()));
  COCO_ASSIGN_OR_RETURN(const Call::Attributes signature, signature_of(*function));
  for (const auto& [caller, call] : callers_of(signature.callee)) {
    absl::Status status = check_signature(call->attributes(), signature);
    if (status.ok() && parameters_of(*function) != parameters_of(*old)) {
      status =
          error("the new ", signature.callee, " reads other parameters than those passed here");
    }
    if (!status.ok()) return with_context(error_at(call, status), caller->qualname().str());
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
  const Lock lock(*this);
  COCO_ASSIGN_OR_RETURN(const FunctionPtr function, get(name));
  COCO_RETURN_IF_ERROR(check_idle(*function, "removed"));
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
  const Lock lock(*this);
  is_to_drop_ = true;
}

void Unit::retire_all() {
  decltype(table_) dropped;
  {
    const std::scoped_lock table_lock(table_mutex_);
    dropped.swap(table_);
  }
  for (const auto& [name, entry] : dropped) {
    // One that nobody else holds goes with the table, and needs no error to give.
    if (entry.function.use_count() > 1) entry.function->retire("dropped");
  }
}

void Unit::copy_from(Unit& source, absl::FunctionRef<Parameter(const std::string& path)> rebind) {
  const Lock lock(source);
  COCO_CHECK(source.open_.empty(), "Module::clone", "one of the module's methods is being defined");
  for (const FunctionPtr& function : source.functions()) {
    const GraphFunction* from = as_graph_function(function.get());
    if (!from) {
      put(static_cast<BuiltinFunction&>(*function).copy());
      continue;
    }
    const auto to = std::make_shared<GraphFunction>(
        GraphFunction::Key(), Function::Header(from->header_), shared_from_this());
    to->source_ = from->source_;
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
