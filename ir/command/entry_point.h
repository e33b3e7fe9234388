#ifndef COCO_IR_COMMAND_ENTRY_POINT_H_
#define COCO_IR_COMMAND_ENTRY_POINT_H_

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "coco/ir/command/invocation.h"
#include "coco/ir/module/module.h"

namespace coco {

// The method or function of a model that a subcommand works on.
class EntryPoint {
 public:
  // What --method names, or else `forward`, the only method or the only function.
  static absl::StatusOr<EntryPoint> find(Invocation& invocation, const Module& module);
  // The same in the model that the operand at that index names, cut at any --inputs and --outputs.
  static absl::StatusOr<EntryPoint> read(Invocation& invocation, size_t operand = 0);

  const Module& module() const { return module_; }
  const std::string& name() const { return name_; }
  bool is_method() const { return !function_; }

  absl::StatusOr<FunctionSchema> schema() const;
  absl::StatusOr<StackValue> run(Stack arguments, const RunOptions& options = {}) const;
  // Those of its graph, any of which may be empty.
  absl::StatusOr<std::vector<std::string>> output_names() const;
  // The sizes that its graph's symbols have where no flag gives any.
  std::map<std::string, int64_t> default_sizes() const;
  // A copy with its calls inlined, partitions too, and its parameters as constants.
  absl::StatusOr<std::unique_ptr<Graph>> flat_graph() const;
  // A new model in which `graph` takes its place and its name. It has nothing else but `callees`,
  // each under its graph's name.
  absl::StatusOr<EntryPoint> with_graph(
      Invocation& invocation, std::shared_ptr<const Graph> graph,
      std::vector<std::shared_ptr<const Graph>> callees = {}) const;
  // Changes its graph within the module, and its schema to match. A method's parameters are the
  // graph's last inputs, and must stay so. A failure changes nothing.
  absl::Status edit(absl::FunctionRef<absl::Status(Graph&, const SymbolTable&)> change);

 private:
  EntryPoint(Module module, std::string name, std::shared_ptr<Function> function)
      : module_(std::move(module)), name_(std::move(name)), function_(std::move(function)) {}

  absl::StatusOr<EntryPoint> cut(Invocation& invocation) const;

  Module module_;
  std::string name_;
  std::shared_ptr<Function> function_;  // Null if `name_` is the path of a method.
};

// Gives the graph the sizes that --dim and --input-shape say. If that fails for a branch
// that they never take, the branch goes. After a failure the graph may be half-changed.
absl::Status apply_shape_flags(Invocation& invocation, Graph& graph);

// Gives the inputs and outputs that --channels-last names that layout.
absl::Status apply_layout_flags(Invocation& invocation, Graph& graph);

}  // namespace coco

#endif  // COCO_IR_COMMAND_ENTRY_POINT_H_
