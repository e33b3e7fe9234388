#include "coco/ir/module/module.h"

#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "coco/core/diagnostic.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/located_status.h"
#include "coco/ir/module/internal/units/unit.h"

namespace coco {
namespace {

using Role = ClassType::Role;

absl::Status no_such(const Module& module, const char* what, absl::string_view name,
                     absl::Span<const std::string> names) {
  return absl::NotFoundError(absl::StrCat(module.type()->name().str(), " has no ", what, " '",
                                          internal::quote_if_needed(name), "'",
                                          internal::did_you_mean(name, names)));
}

absl::Status name_taken(const Module& module, absl::string_view name) {
  return absl::AlreadyExistsError(absl::StrCat(module.type()->name().str(),
                                               " already has a member '",
                                               internal::quote_if_needed(name), "'"));
}

// `root` and every module below it, each once.
std::vector<Module> with_submodules(const Module& root) {
  std::vector<Module> modules = {root};
  absl::flat_hash_set<const Object*> seen = {root.object().get()};
  for (size_t i = 0; i < modules.size(); ++i) {
    for (NamedModule& child : modules[i].named_modules(Module::Reach::kOwn)) {
      if (seen.insert(child.module.object().get()).second)
        modules.push_back(std::move(child.module));
    }
  }
  return modules;
}

}  // namespace

Module::Module(QualifiedName type_name, UnitOptions options) {
  auto unit = std::make_shared<CompilationUnit>(std::move(options));
  object_ =
      std::make_shared<Object>(std::make_shared<ClassType>(std::move(type_name), unit),
                               [](Object& self) { self.type()->unit()->drop_all_functions(); });
  unit->unit_->set_self(object_);
}

Module::Module(std::shared_ptr<Object> object) : object_(std::move(object)) {
  COCO_CHECK(object_ && type()->unit() && unit().unit_->self() == object_, "Module",
             "the object is not a module");
}

absl::Status Module::add_member(std::string name, Role role, std::shared_ptr<Object> member) const {
  COCO_CHECK(member, "Module", "the new member has been moved from");
  if (unit().find_function(QualifiedName(type()->name(), name).str()))
    return name_taken(*this, name);
  COCO_ASSIGN_OR_RETURN(const size_t index, type()->add_slot(std::move(name), role));
  object_->set_slot(index, std::move(member));
  return absl::OkStatus();
}

absl::Status Module::add_parameter(std::string name, Tensor value) const {
  return add_parameter(std::move(name), Parameter(std::move(value)));
}

absl::Status Module::add_parameter(std::string name, const Parameter& parameter) const {
  return add_member(std::move(name), Role::kParameter, parameter.cell_);
}

absl::Status Module::add_module(std::string name, const Module& module) const {
  // A module that nothing else refers to is inside no other, which makes building upwards O(1).
  const bool may_be_inside = object_.use_count() > 1 || &module == this;
  for (const Module& inside : may_be_inside ? with_submodules(module) : std::vector<Module>()) {
    if (inside != *this) continue;
    return error(type()->name().str(), " would contain itself through '",
                 internal::quote_if_needed(name), "'");
  }
  return add_member(std::move(name), Role::kModule, module.object_);
}

absl::Status Module::qualify(Declaration& declaration) const {
  const std::string& name = declaration.name;
  if (name.empty() || absl::StrContains(name, '.')) {
    return error_at(declaration.location,
                    error("a method is named ", internal::quote(name),
                          ", expected a name that is not empty and has no dot"));
  }
  if (type()->find_slot(name)) return error_at(declaration.location, name_taken(*this, name));
  declaration.name = QualifiedName(type()->name(), name).str();
  return absl::OkStatus();
}

absl::StatusOr<Method> Module::create_method(std::string name, Creator creator) const {
  return create_method({std::move(name), std::move(creator)});
}

absl::StatusOr<Method> Module::create_method(Declaration declaration) const {
  COCO_RETURN_IF_ERROR(qualify(declaration));
  COCO_ASSIGN_OR_RETURN(auto function,
                        unit().unit_->declare(std::move(declaration), /*is_method=*/true));
  return Method(object_, std::move(function));
}

absl::Status Module::define(std::vector<Declaration> methods,
                            std::vector<Declaration> functions) const {
  for (Declaration& declaration : methods) COCO_RETURN_IF_ERROR(qualify(declaration));
  return unit().unit_->define_batch(std::move(functions), std::move(methods));
}

absl::StatusOr<std::shared_ptr<Object>> Module::member(absl::string_view name, Role role) const {
  const std::optional<ClassType::Slot> slot = type()->find_slot(name);
  if (slot && slot->role == role) return object_->slot(slot->index).to_object();
  std::vector<std::string> names;
  for (ClassType::Slot& other : type()->slots()) {
    if (other.role == role) names.push_back(std::move(other.name));
  }
  return no_such(*this, role == Role::kModule ? "submodule" : "parameter", name, names);
}

absl::StatusOr<Module> Module::holder_of(absl::string_view& path) const {
  Module holder = *this;
  for (size_t dot = 0; (dot = path.find('.')) != path.npos; path.remove_prefix(dot + 1)) {
    COCO_ASSIGN_OR_RETURN(holder.object_, holder.member(path.substr(0, dot), Role::kModule));
  }
  return holder;
}

absl::StatusOr<Parameter> Module::parameter(absl::string_view path) const {
  COCO_ASSIGN_OR_RETURN(const Module holder, holder_of(path));
  COCO_ASSIGN_OR_RETURN(auto cell, holder.member(path, Role::kParameter));
  return Parameter(std::move(cell));
}

absl::StatusOr<Module> Module::submodule(absl::string_view path) const {
  COCO_ASSIGN_OR_RETURN(Module holder, holder_of(path));
  COCO_ASSIGN_OR_RETURN(holder.object_, holder.member(path, Role::kModule));
  return holder;
}

absl::StatusOr<Method> Module::method(absl::string_view path) const {
  COCO_ASSIGN_OR_RETURN(const Module holder, holder_of(path));
  auto function = holder.unit().find_function(QualifiedName(holder.type()->name(), path).str());
  if (function && function->is_method()) return Method(holder.object_, std::move(function));
  std::vector<std::string> names;
  for (const Method& other : holder.methods()) names.emplace_back(other.name());
  return no_such(holder, "method", path, names);
}

absl::Status Module::set_parameter(absl::string_view path, Tensor value) const {
  COCO_ASSIGN_OR_RETURN(const Parameter found, parameter(path));
  const absl::Status status = found.set(std::move(value));
  return status.ok() ? status : with_context(status, path);
}

std::vector<NamedModule> Module::named_modules(Reach reach) const {
  std::vector<NamedModule> found;
  if (reach == Reach::kOwn) {
    for (ClassType::Slot& slot : type()->slots()) {
      if (slot.role != Role::kModule) continue;
      found.push_back({std::move(slot.name), Module(object_->slot(slot.index).to_object())});
    }
    return found;
  }
  absl::flat_hash_set<const Object*> seen;
  for (std::vector<NamedModule> waiting = {{"", *this}}; !waiting.empty();) {
    const NamedModule next = std::move(waiting.back());
    waiting.pop_back();
    if (!seen.insert(next.module.object_.get()).second) continue;
    const std::vector<NamedModule> children = next.module.named_modules(Reach::kOwn);
    for (auto child = children.rbegin(); child != children.rend(); ++child) {
      waiting.push_back({QualifiedName(next.path, child->path).str(), child->module});
    }
    if (next.module != *this) found.push_back(next);
  }
  return found;
}

std::vector<NamedParameter> Module::named_parameters(Reach reach) const {
  std::vector<NamedModule> modules =
      reach == Reach::kNested ? named_modules() : std::vector<NamedModule>();
  modules.insert(modules.begin(), {"", *this});
  std::vector<NamedParameter> found;
  for (const auto& [path, module] : modules) {
    for (const ClassType::Slot& slot : module.type()->slots()) {
      if (slot.role != Role::kParameter) continue;
      found.push_back({QualifiedName(path, slot.name).str(),
                       Parameter(module.object_->slot(slot.index).to_object())});
    }
  }
  return found;
}

std::vector<Method> Module::methods() const {
  std::vector<Method> found;
  for (const auto& function : unit().functions()) {
    if (function->is_method()) found.push_back(Method(object_, function));
  }
  return found;
}

Module Module::clone() const {
  const std::vector<Module> originals = with_submodules(*this);
  absl::flat_hash_map<const Object*, std::shared_ptr<Object>> copies;
  for (const Module& original : originals) {
    copies[original.object_.get()] =
        Module(original.type()->name(), original.unit().options()).object_;
  }
  for (const Module& original : originals) {
    const std::shared_ptr<Object> copy = copies[original.object_.get()];
    for (const ClassType::Slot& slot : original.type()->slots()) {
      StackValue value = original.object_->slot(slot.index);
      if (slot.role != Role::kAttribute) {
        std::shared_ptr<Object>& member = copies[value.to_object().get()];
        if (!member) member = Parameter(Parameter(value.to_object()).value()).cell_;
        value = member;
      }
      copy->set_slot(*copy->type()->add_slot(slot.name, slot.role), std::move(value));
    }
  }
  for (const Module& original : originals) {
    const Module copy(copies[original.object_.get()]);
    copy.unit().unit_->copy_from(*original.unit().unit_,
                                 [&](const std::string& path) { return *copy.parameter(path); });
  }
  return Module(copies[object_.get()]);
}

}  // namespace coco
