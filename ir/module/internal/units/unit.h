#ifndef COCO_IR_MODULE_INTERNAL_UNITS_UNIT_H_
#define COCO_IR_MODULE_INTERNAL_UNITS_UNIT_H_

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "coco/ir/module/declaration.h"
#include "coco/ir/module/internal/functions/definition.h"

namespace coco::internal {

// The state of a CompilationUnit. Its functions share it, so that they can outlive the unit.
//
// The definition lock guards all but the table, which has a lock of its own that is never held
// across a call. A creator takes the definition locks only of its own unit and its submodules', so
// they cannot deadlock.
class Unit final : public SymbolTable, public std::enable_shared_from_this<Unit> {
 public:
  using FunctionPtr = std::shared_ptr<Function>;

  // Holds the definition lock, which is re-entrant. A closure that runs or is freed under it may
  // drop the unit, so that waits until the outermost Lock goes.
  class Lock {
   public:
    explicit Lock(Unit& unit);
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock();

   private:
    Unit& unit_;
  };

  explicit Unit(UnitOptions options) : options_(std::move(options)) {}

  const UnitOptions& options() const { return options_; }
  // The module whose unit this is, if there is one and it is alive.
  std::shared_ptr<Object> self() const { return self_.lock(); }
  void set_self(const std::shared_ptr<Object>& self) { self_ = self; }

  // The table, in unit.cc. Each takes the locks that it needs.
  FunctionPtr find(absl::string_view name) const;
  absl::StatusOr<FunctionPtr> get(absl::string_view name) const;
  std::vector<FunctionPtr> functions() const;
  absl::StatusOr<FunctionPtr> declare(Declaration&& declaration, bool is_method);
  absl::Status define_batch(std::vector<Declaration> functions, std::vector<Declaration> methods);
  absl::StatusOr<FunctionPtr> replace(Declaration declaration);
  absl::Status remove(absl::string_view name);
  void drop_all();
  // Copies every function of `source`. `rebind` gives the parameter that a path means here.
  void copy_from(Unit& source, absl::FunctionRef<Parameter(const std::string& path)> rebind);
  // Never defines anything, so it takes no definition lock.
  absl::StatusOr<std::shared_ptr<const Graph>> graph_of(absl::string_view name) const override;
  size_t max_inlined_ops() const override { return options_.max_inlined_ops; }

  // Defining and compiling, in unit_definition.cc. The caller holds a Lock.
  absl::Status define(GraphFunction& function);
  absl::Status compile(GraphFunction& function);
  // Checks the calls of what is to become `function`'s definition, cycles included.
  absl::Status check_new_calls(const Function& function, const Definition& definition);
  void forget_code_of_callers(const std::string& name);
  // Fails, saying that `function` cannot be `how`, from inside a creator or the hook.
  absl::Status check_idle(const Function& function, const char* how) const;

 private:
  // A function on the chain of those that are being defined.
  struct Open {
    GraphFunction* function;
    GraphFunction::Source source;  // Put back if a batch that it depends on fails.
    std::shared_ptr<const Definition> definition;
    size_t calls_checked;
    bool uses_batch;
  };
  // If the batch fails, the function is taken out, or goes back to being declared.
  struct Undo {
    FunctionPtr function;
    bool was_declared;
    GraphFunction::Source source;
  };
  // A function on the chain of those that are being compiled.
  struct Compiling {
    GraphFunction* function;
    std::shared_ptr<const Graph> graph;  // After the hook.
    std::vector<const Call*> calls_left;
  };
  struct Entry {
    FunctionPtr function;
    size_t order;
  };

  absl::StatusOr<FunctionPtr> make_function(Declaration&& d, bool is_method);
  void put(const FunctionPtr& function);
  void take_out(const FunctionPtr& function, const char* how);
  void retire_all();
  static std::vector<Parameter> parameters_of(Function& function);
  void end_batch(bool succeeded);
  std::vector<std::pair<FunctionPtr, const Call*>> callers_of(absl::string_view name) const;

  absl::Status begin_definition(GraphFunction& function);
  absl::Status check_next_call();
  static absl::Status check_call(const Call* call, Function& callee);
  void end_definition(const absl::Status& status);
  void abandon_definitions(size_t base);
  void note_use_of(const Function& function);
  absl::Status cycle_error(const GraphFunction& function) const;
  absl::Status begin_compiling(GraphFunction& function);
  absl::Status continue_compiling();
  static absl::StatusOr<Call::Attributes> signature_of(Function& function);

  const UnitOptions options_;
  std::weak_ptr<Object> self_;

  mutable std::mutex table_mutex_;
  absl::flat_hash_map<absl::string_view, Entry> table_;  // Keyed by the function's own name.
  size_t declared_ = 0;

  std::recursive_mutex definition_mutex_;
  int locks_ = 0;
  bool is_to_drop_ = false;
  std::vector<Open> open_;
  std::vector<Compiling> compiling_;
  bool is_in_batch_ = false;
  size_t open_below_batch_ = 0;  // How many of open_ were there before the batch.
  std::vector<Undo> undo_;
};

// Null for a builtin.
inline GraphFunction* as_graph_function(Function* function) {
  return function && function->is_graph_function() ? static_cast<GraphFunction*>(function)
                                                   : nullptr;
}

}  // namespace coco::internal

#endif  // COCO_IR_MODULE_INTERNAL_UNITS_UNIT_H_
