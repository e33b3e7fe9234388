#include "coco/ir/module/graph_function.h"

#include <utility>

#include "coco/core/located_status.h"
#include "coco/ir/module/internal/functions/definition.h"
#include "coco/ir/module/internal/units/unit.h"

namespace coco {

using internal::Definition;

GraphFunction::GraphFunction(Key /*key*/, Header&& header, std::shared_ptr<internal::Unit> unit)
    : Function(std::move(header)), unit_(std::move(unit)) {}

GraphFunction::Published GraphFunction::published() const {
  const std::scoped_lock lock(mutex_);
  return published_;
}

void GraphFunction::publish(Published next) {
  const std::scoped_lock lock(mutex_);
  std::swap(published_, next);  // The old one goes after the lock.
}

GraphFunction::State GraphFunction::state() const {
  const std::scoped_lock lock(mutex_);
  return published_.state;
}

absl::StatusOr<std::shared_ptr<const Definition>> GraphFunction::definition() {
  const internal::Unit::Lock lock(*unit_);
  COCO_RETURN_IF_ERROR(unit_->define(*this));
  return published_.definition;
}

absl::StatusOr<std::shared_ptr<const internal::Runnable>> GraphFunction::runnable() {
  {
    const std::scoped_lock lock(mutex_);
    if (published_.runnable) return published_.runnable;
  }
  const internal::Unit::Lock lock(*unit_);
  COCO_RETURN_IF_ERROR(unit_->compile(*this));
  return published_.runnable;
}

absl::StatusOr<std::shared_ptr<const Graph>> GraphFunction::graph() {
  COCO_ASSIGN_OR_RETURN(const auto current, definition());
  return current->graph;
}

absl::StatusOr<std::vector<NamedParameter>> GraphFunction::parameters() {
  COCO_ASSIGN_OR_RETURN(const auto current, definition());
  return current->parameters;
}

absl::StatusOr<std::shared_ptr<const Code>> GraphFunction::code() {
  COCO_ASSIGN_OR_RETURN(const auto current, runnable());
  return current->callee().code;
}

absl::StatusOr<FunctionSchema> GraphFunction::find_schema(bool with_hidden_inputs) {
  COCO_ASSIGN_OR_RETURN(const auto current, definition());
  FunctionSchema schema = current->schema;
  for (size_t i = schema.arguments.size(); with_hidden_inputs && i < current->graph->num_inputs();
       ++i) {
    schema.arguments.push_back(
        {current->graph->input(i)->name(), current->graph->input(i)->type()});
  }
  return schema;
}

absl::Status GraphFunction::set_schema(FunctionSchema schema) {
  const internal::Unit::Lock lock(*unit_);
  COCO_ASSIGN_OR_RETURN(const auto current, definition());
  const auto next = Definition::make(current->graph, std::move(schema), current->parameters);
  if (!next.ok()) return with_context(next.status(), qualname().str());
  std::shared_ptr<const internal::Runnable> compiled = published_.runnable;
  if (compiled) compiled = make_runnable(qualname().str(), *next, compiled->callee().code);
  publish({State::kDefined, absl::OkStatus(), *next, std::move(compiled)});
  return absl::OkStatus();
}

absl::Status GraphFunction::update(absl::FunctionRef<absl::Status(Graph&)> edit) {
  const internal::Unit::Lock lock(*unit_);
  COCO_RETURN_IF_ERROR(unit_->check_idle(*this, "updated"));
  COCO_ASSIGN_OR_RETURN(const auto current, definition());
  const std::shared_ptr<Graph> copy = current->graph->clone();
  COCO_RETURN_IF_ERROR(edit(*copy));
  if (published_.definition != current)
    return error(qualname().str(), " changed during its own update");

  const std::string& name = qualname().str();
  COCO_RETURN_IF_ERROR(internal::check_signature(internal::signature_of(name, *current->graph),
                                                 internal::signature_of(name, *copy)));
  const auto next = Definition::make(copy, current->schema, current->parameters);
  if (!next.ok()) return with_context(next.status(), name);
  COCO_RETURN_IF_ERROR(unit_->check_new_calls(*this, **next));
  publish({State::kDefined, absl::OkStatus(), *next, nullptr});
  unit_->forget_code_of_callers(name);
  return absl::OkStatus();
}

void GraphFunction::retire(const char* how) {
  const Source old = std::exchange(source_, {});
  publish({State::kFailed, internal::retired_error(*this, how), nullptr, nullptr});
}

}  // namespace coco
