#ifndef COCO_IR_MODULE_FUNCTION_H_
#define COCO_IR_MODULE_FUNCTION_H_

#include <cstddef>
#include <memory>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "coco/core/location.h"
#include "coco/core/qualified_name.h"
#include "coco/ir/exec/code.h"
#include "coco/ir/module/future.h"
#include "coco/ir/module/schema.h"

namespace coco {
namespace internal {
class Runnable;
class Unit;
}  // namespace internal

// Runs Code on a stack that has exactly that Code's inputs on top.
using CodeCallback = absl::FunctionRef<absl::Status(const Code&, Stack&)>;

// Something to call. A CompilationUnit makes it and owns what it does. A pointer to it never
// dangles: once the unit has removed, replaced or dropped it, every use gives an error. Any thread
// may use it.
//
// It has no `self`. The function of a method takes `self` first if it is a builtin, and its
// parameters last if it is a graph. A Method supplies those.
class Function {
 public:
  Function(const Function&) = delete;
  Function& operator=(const Function&) = delete;
  virtual ~Function() = default;

  const QualifiedName& qualname() const { return header_.name; }
  absl::string_view name() const { return qualname().name(); }
  const std::string& doc_string() const { return header_.doc_string; }
  const Location& location() const { return header_.location; }
  bool is_method() const { return header_.is_method; }
  virtual bool is_graph_function() const = 0;

  // Runs its creator, if it has one that has not run. Everything below does that as needed.
  virtual absl::Status ensure_defined() = 0;

  // All of its inputs, a method's hidden ones included.
  absl::StatusOr<FunctionSchema> schema();
  absl::StatusOr<size_t> num_inputs();
  // Changes names and defaults, and may narrow types. It leaves out a method's hidden inputs.
  virtual absl::Status set_schema(FunctionSchema schema) = 0;

  // Replaces num_inputs() values on top of the stack by the result. A failure leaves it as it was.
  absl::Status run(Stack& stack, const RunOptions& options = {});
  // The same on the launcher's thread. Defining and compiling happen before it returns, and the
  // task keeps what it runs alive.
  Future run_async(Stack stack, const Launcher& launcher = nullptr, const RunOptions& options = {});
  // Checks and normalises the arguments against the schema, and runs.
  absl::StatusOr<StackValue> operator()(Stack arguments, const Keywords& keywords = {});
  // Hands its Code and the stack to the caller's own interpreter. False if it has no Code.
  absl::StatusOr<bool> call(Stack& stack, CodeCallback callback);

 protected:
  struct Header {
    QualifiedName name;
    std::string doc_string;
    Location location;
    bool is_method;
  };
  explicit Function(Header&& header) : header_(std::move(header)) {}

 private:
  friend class FunctionBuilder;
  friend class Method;
  friend class internal::Unit;

  // The schema without a method's hidden inputs, or with them.
  virtual absl::StatusOr<FunctionSchema> find_schema(bool with_hidden_inputs) = 0;
  // What it does now. That never changes, so a run is not affected by what happens to the function.
  virtual absl::StatusOr<std::shared_ptr<const internal::Runnable>> runnable() = 0;
  // Frees what it does. From now on, uses fail with "NAME has been `how`".
  virtual void retire(const char* how) = 0;

  const Header header_;
  // Stands or falls with the batch that is being defined. Guarded by the unit's lock.
  bool is_provisional_ = false;
};

}  // namespace coco

#endif  // COCO_IR_MODULE_FUNCTION_H_
