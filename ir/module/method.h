#ifndef COCO_IR_MODULE_METHOD_H_
#define COCO_IR_MODULE_METHOD_H_

#include <memory>
#include <utility>

#include "coco/ir/module/function.h"
#include "coco/ir/module/object.h"

namespace coco {

// A function together with its module, which it keeps alive. It is used like a Function, but
// supplies the hidden inputs itself: `self`, or the parameters as they are when the call is made.
class Method {
 public:
  absl::string_view name() const { return live().name(); }
  const std::shared_ptr<Function>& function() const { return function_; }
  const std::shared_ptr<Object>& self() const { return self_; }

  // Without the hidden inputs.
  absl::StatusOr<FunctionSchema> schema() const {
    return live().find_schema(/*with_hidden_inputs=*/false);
  }

  absl::Status run(Stack& stack, const RunOptions& options = {}) const;
  Future run_async(Stack stack, const Launcher& launcher = nullptr,
                   const RunOptions& options = {}) const;
  absl::StatusOr<StackValue> operator()(Stack arguments, const Keywords& keywords = {}) const;
  // The callback finds the parameters on the stack too.
  absl::StatusOr<bool> call(Stack& stack, CodeCallback callback) const;

 private:
  friend class Module;
  Method(std::shared_ptr<Object> self, std::shared_ptr<Function> function)
      : self_(std::move(self)), function_(std::move(function)) {}

  Function& live() const {
    COCO_CHECK(function_, "Method", "it has been moved from");
    return *function_;
  }
  // What to run on `stack`, which gains the hidden inputs.
  absl::StatusOr<std::shared_ptr<const internal::Runnable>> bind(Stack& stack) const;

  std::shared_ptr<Object> self_;
  std::shared_ptr<Function> function_;
};

}  // namespace coco

#endif  // COCO_IR_MODULE_METHOD_H_
