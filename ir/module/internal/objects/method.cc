#include "coco/ir/module/method.h"

#include "coco/ir/module/internal/calling/runnable.h"

namespace coco {

absl::StatusOr<std::shared_ptr<const internal::Runnable>> Method::bind(Stack& stack) const {
  COCO_ASSIGN_OR_RETURN(auto runnable, live().runnable());
  COCO_RETURN_IF_ERROR(internal::check_depth(function_->qualname().str(), stack,
                                             runnable->schema().arguments.size()));
  runnable->bind(self_, stack);
  return runnable;
}

absl::Status Method::run(Stack& stack, const RunOptions& options) const {
  COCO_ASSIGN_OR_RETURN(const auto runnable, live().runnable());
  const size_t count = runnable->schema().arguments.size();
  COCO_RETURN_IF_ERROR(internal::check_depth(function_->qualname().str(), stack, count));
  Stack inputs(stack.end() - count, stack.end());
  runnable->bind(self_, inputs);
  COCO_ASSIGN_OR_RETURN(StackValue result, runnable->result_of(std::move(inputs), options));
  stack.resize(stack.size() - count);
  stack.push_back(std::move(result));
  return absl::OkStatus();
}

Future Method::run_async(Stack stack, const Launcher& launcher, const RunOptions& options) const {
  const auto runnable = bind(stack);
  if (!runnable.ok()) return Future(runnable.status());
  return (*runnable)->launch(std::move(stack), launcher, options, self_);
}

absl::StatusOr<StackValue> Method::operator()(Stack arguments, const Keywords& keywords) const {
  COCO_ASSIGN_OR_RETURN(const auto runnable, live().runnable());
  COCO_ASSIGN_OR_RETURN(Stack stack, runnable->schema().normalize(function_->qualname().str(),
                                                                  std::move(arguments), keywords));
  runnable->bind(self_, stack);
  return runnable->result_of(std::move(stack), {});
}

absl::StatusOr<bool> Method::call(Stack& stack, CodeCallback callback) const {
  if (!live().is_graph_function()) return function_->call(stack, callback);
  COCO_ASSIGN_OR_RETURN(const auto runnable, bind(stack));
  COCO_RETURN_IF_ERROR(callback(*runnable->callee().code, stack));
  return true;
}

}  // namespace coco
