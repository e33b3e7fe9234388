#ifndef COCO_IR_MODULE_FUTURE_H_
#define COCO_IR_MODULE_FUTURE_H_

#include <functional>
#include <memory>

#include "absl/status/statusor.h"
#include "coco/ir/module/stack.h"

namespace coco {

// Arranges for a task to run once, on any thread. An empty one runs it at once.
using Launcher = std::function<void(std::function<void()> task)>;

// A result that may not be there yet. Copies share it, and any thread may use them.
class Future {
 public:
  using Result = absl::StatusOr<StackValue>;

  // One that is ready.
  explicit Future(Result result);
  // Gives `work` to `launcher`. If that drops it without running it, the result is Cancelled.
  // If it throws there, the result is an Unknown error.
  static Future launch(std::function<Result()> work, const Launcher& launcher);

  bool is_ready() const;
  // Blocks until it is ready, and returns the value or the error.
  Result wait() const;
  // Calls `callback` once: now if it is ready, and otherwise on the thread that makes it so. If it
  // throws there, the other callbacks still run before the exception goes on.
  void on_ready(std::function<void(const Result&)> callback) const;

 private:
  struct State;
  class Task;
  Future();
  State& state() const;

  std::shared_ptr<State> state_;
};

}  // namespace coco

#endif  // COCO_IR_MODULE_FUTURE_H_
