#ifndef COCO_IR_MODULE_INTERNAL_CALLING_RUNNABLE_H_
#define COCO_IR_MODULE_INTERNAL_CALLING_RUNNABLE_H_

#include <cstddef>
#include <memory>
#include <string>

#include "coco/ir/module/function.h"

namespace coco::internal {

// One state of a function, ready to run, and immutable. Function and Method are thin layers on it.
class Runnable : public std::enable_shared_from_this<Runnable> {
 public:
  virtual ~Runnable() = default;

  // Without a method's hidden inputs.
  virtual const FunctionSchema& schema() const = 0;
  // Adds a method's hidden inputs to its arguments, which are on top of the stack.
  virtual void bind(const std::shared_ptr<Object>& self, Stack& stack) const = 0;
  virtual absl::Status run(Stack& stack, const RunOptions& options) const = 0;
  // For a Call op. Its code is null for a builtin.
  virtual Callee callee() const = 0;

  // `keep` lives until the task has run.
  Future launch(Stack stack, const Launcher& launcher, const RunOptions& options,
                std::shared_ptr<const void> keep) const;
  // Runs, and takes the result.
  absl::StatusOr<StackValue> result_of(Stack stack, const RunOptions& options) const;
};

// Fails unless `stack` has at least `count` values.
absl::Status check_depth(absl::string_view function, const Stack& stack, size_t count);

// "NAME has been HOW".
absl::Status retired_error(const Function& function, const char* how);

}  // namespace coco::internal

#endif  // COCO_IR_MODULE_INTERNAL_CALLING_RUNNABLE_H_
