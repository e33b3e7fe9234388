#ifndef COCO_IR_COMMAND_ENTRY_H_
#define COCO_IR_COMMAND_ENTRY_H_

#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "coco/ir/command/invocation.h"
#include "coco/ir/module/module.h"

namespace coco::internal {

// The method or function of a model that a subcommand works on.
class Entry {
 public:
  // Reads the model, and takes what --method names, or else `forward`, the only method or the only
  // function.
  static absl::StatusOr<Entry> read(Invocation& invocation);
  // The same in a model that has been read.
  static absl::StatusOr<Entry> find(Invocation& invocation, const Module& module);

  absl::StatusOr<FunctionSchema> schema() const;
  absl::StatusOr<StackValue> run(Stack arguments) const;
  // With its calls inlined, and its parameters as constants.
  absl::StatusOr<std::unique_ptr<Graph>> flat_graph() const;

  const Module& module() const { return module_; }
  const std::string& name() const { return name_; }
  bool is_method() const { return !function_; }
  // Changes its graph within the module, and its schema's types to match.
  absl::Status edit(absl::FunctionRef<absl::Status(Graph&, const SymbolTable&)> change);

 private:
  Entry(Module module, std::string name, std::shared_ptr<Function> function)
      : module_(std::move(module)), name_(std::move(name)), function_(std::move(function)) {}

  Module module_;
  std::string name_;
  std::shared_ptr<Function> function_;  // Null if `name_` is the path of a method.
};

}  // namespace coco::internal

#endif  // COCO_IR_COMMAND_ENTRY_H_
