#ifndef COCO_IR_MODULE_COMPILATION_UNIT_H_
#define COCO_IR_MODULE_COMPILATION_UNIT_H_

#include <memory>
#include <string>
#include <vector>

#include "coco/ir/graph/symbol_table.h"
#include "coco/ir/module/declaration.h"
#include "coco/ir/module/function_builder.h"

namespace coco {

// The sole owner of a set of functions, which call each other by name, in any order of declaration
// but never in a cycle. Any thread may use it. A change that fails leaves it as it was.
class CompilationUnit final : public SymbolTable {
 public:
  explicit CompilationUnit(UnitOptions options = {});
  CompilationUnit(const CompilationUnit&) = delete;
  CompilationUnit& operator=(const CompilationUnit&) = delete;
  // Drops every function.
  ~CompilationUnit() override;

  const UnitOptions& options() const;

  // Each declares a function, which is defined when it is first needed. Fails if the name is taken.
  absl::StatusOr<std::shared_ptr<GraphFunction>> create_function(std::string name, Creator creator);
  absl::StatusOr<std::shared_ptr<Function>> create_function(Declaration declaration);
  // Declares them all, and then defines them all, or else none of them. Batches do not nest.
  absl::Status define(std::vector<Declaration> batch);

  // Null if there is none. A method is found as "Type.name".
  std::shared_ptr<Function> find_function(absl::string_view name) const;
  // The same, with an error that suggests a near name.
  absl::StatusOr<std::shared_ptr<Function>> get_function(absl::string_view name) const;
  // In order of declaration, methods included.
  std::vector<std::shared_ptr<Function>> functions() const;

  // Defines a function and puts it in its namesake's place. Call ops go to the new one, so it must
  // suit them. While it is being defined, the name still means the old one, which it may inline.
  absl::StatusOr<std::shared_ptr<Function>> replace_function(Declaration declaration);
  // Fails, naming the callers, if a Call op still goes to it.
  absl::Status remove_function(absl::string_view name);
  // Frees every graph, creator and builtin, and with them any cycle through what they captured.
  // From inside a creator or the hook, it takes effect once the unit has finished that work.
  void drop_all_functions();

  absl::StatusOr<std::shared_ptr<const Graph>> graph_of(absl::string_view name) const override;
  size_t max_inlined_ops() const override { return options().max_inlined_ops; }

 private:
  friend class Module;

  const std::shared_ptr<internal::Unit> unit_;
};

}  // namespace coco

#endif  // COCO_IR_MODULE_COMPILATION_UNIT_H_
