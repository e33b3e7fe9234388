#include "coco/ir/module/internal/calling/runnable.h"

#include <utility>

namespace coco::internal {

Future Runnable::launch(Stack stack, const Launcher& launcher, const RunOptions& options,
                        std::shared_ptr<const void> keep) const {
  return Future::launch(
      [self = shared_from_this(), stack = std::move(stack), options,
       keep = std::move(keep)]() mutable { return self->result_of(std::move(stack), options); },
      launcher);
}

absl::StatusOr<StackValue> Runnable::result_of(Stack stack, const RunOptions& options) const {
  COCO_RETURN_IF_ERROR(run(stack, options));
  return std::move(stack.back());
}

absl::Status check_depth(absl::string_view function, const Stack& stack, size_t count) {
  if (stack.size() >= count) return absl::OkStatus();
  return error(function, " takes ", count_of(count, "input"), ", but the stack has ", stack.size());
}

absl::Status retired_error(const Function& function, const char* how) {
  return absl::FailedPreconditionError(absl::StrCat(function.qualname().str(), " has been ", how));
}

}  // namespace coco::internal
