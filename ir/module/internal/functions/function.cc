#include "coco/ir/module/function.h"

#include "coco/ir/module/internal/calling/runnable.h"

namespace coco {

absl::StatusOr<FunctionSchema> Function::schema() {
  return find_schema(/*with_hidden_inputs=*/true);
}

absl::StatusOr<size_t> Function::num_inputs() {
  COCO_ASSIGN_OR_RETURN(const FunctionSchema whole, schema());
  return whole.arguments.size();
}

absl::Status Function::run(Stack& stack, const RunOptions& options) {
  COCO_ASSIGN_OR_RETURN(const auto&& current, runnable());
  return current->run(stack, options);
}

Future Function::run_async(Stack stack, const Launcher& launcher, const RunOptions& options) {
  const auto current = runnable();
  if (!current.ok()) return Future(current.status());
  return (*current)->launch(std::move(stack), launcher, options, nullptr);
}

absl::StatusOr<StackValue> Function::operator()(Stack arguments, const Keywords& keywords) {
  COCO_ASSIGN_OR_RETURN(const auto current, runnable());
  std::optional<FunctionSchema> whole;
  if (is_method()) {
    COCO_ASSIGN_OR_RETURN(whole, schema());
  }
  COCO_ASSIGN_OR_RETURN(Stack stack,
                        (whole ? *whole : current->schema())
                            .normalize(qualname().str(), std::move(arguments), keywords));
  return current->result_of(std::move(stack), {});
}

absl::StatusOr<bool> Function::call(Stack& stack, CodeCallback callback) {
  COCO_ASSIGN_OR_RETURN(const auto current, runnable());
  const std::shared_ptr<const Code> code = current->callee().code;
  if (!code) return false;
  COCO_RETURN_IF_ERROR(internal::check_depth(qualname().str(), stack, code->inputs().size()));
  COCO_RETURN_IF_ERROR(callback(*code, stack));
  return true;
}

}  // namespace coco
