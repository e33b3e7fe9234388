// Modules, and with them all of the module layer.
#ifndef COCO_IR_MODULE_MODULE_H_
#define COCO_IR_MODULE_MODULE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "coco/ir/module/compilation_unit.h"
#include "coco/ir/module/method.h"
#include "coco/ir/module/parameter.h"

namespace coco {

struct NamedModule;

// An Object with parameters, submodules, methods and a unit of its own. A Module is a reference:
// copies are the same module, and when the last one and the last Method go, its functions are
// dropped. Adding a parameter or a submodule needs the module to itself; all else is safe from
// many threads.
//
// A *path* reaches into submodules: "layer1.conv.weight".
class Module {
 public:
  enum class Reach : uint8_t { kOwn, kNested };

  explicit Module(QualifiedName type_name, UnitOptions options = {});
  // The module that a builtin got as `self`.
  explicit Module(std::shared_ptr<Object> object);

  const std::shared_ptr<Object>& object() const { return object_; }
  const std::shared_ptr<ClassType>& type() const {
    COCO_CHECK(object_, "Module", "it has been moved from");
    return object_->type();
  }
  CompilationUnit& unit() const { return *type()->unit(); }
  friend bool operator==(const Module& a, const Module& b) { return a.object_ == b.object_; }
  friend bool operator!=(const Module& a, const Module& b) { return !(a == b); }

  // Each fails if the name is empty, has a dot, or is taken by any member.
  absl::Status add_parameter(std::string name, Tensor value) const;
  // Ties it to wherever else it is.
  absl::Status add_parameter(std::string name, const Parameter& parameter) const;
  // It may be in several modules. Fails if this module would contain itself.
  absl::Status add_module(std::string name, const Module& module) const;
  // Each declares a method, which is defined when it is first needed.
  absl::StatusOr<Method> create_method(std::string name, Creator creator) const;
  absl::StatusOr<Method> create_method(Declaration declaration) const;
  // Declares these methods and free functions, and then defines them all, or else none of them.
  absl::Status define(std::vector<Declaration> methods,
                      std::vector<Declaration> functions = {}) const;

  // Each takes a path, and fails with a near name if there is nothing there.
  absl::StatusOr<Parameter> parameter(absl::string_view path) const;
  absl::StatusOr<Module> submodule(absl::string_view path) const;
  absl::StatusOr<Method> method(absl::string_view path) const;
  absl::Status set_parameter(absl::string_view path, Tensor value) const;

  // In the order that they were added, a module's own before its submodules'. With kNested, a
  // module that is in several places is entered at the first only.
  std::vector<NamedParameter> named_parameters(Reach reach = Reach::kNested) const;
  std::vector<NamedModule> named_modules(Reach reach = Reach::kNested) const;
  std::vector<Method> methods() const;

  // A copy that shares nothing that can change. What is tied or shared here is so in the copy too.
  Module clone() const;
  // A method's graph, with its calls inlined and the present parameters as constants. A call that
  // names a target stays.
  absl::StatusOr<std::unique_ptr<Graph>> freeze(absl::string_view method_path) const;

 private:
  absl::Status add_member(std::string name, ClassType::Role role,
                          std::shared_ptr<Object> member) const;
  absl::Status qualify(Declaration& declaration) const;
  // The module that holds the path's last name, which is left in `path`.
  absl::StatusOr<Module> holder_of(absl::string_view& path) const;
  absl::StatusOr<std::shared_ptr<Object>> member(absl::string_view name,
                                                 ClassType::Role role) const;

  std::shared_ptr<Object> object_;
};

struct NamedModule {
  std::string path;
  Module module;
};

}  // namespace coco

#endif  // COCO_IR_MODULE_MODULE_H_
