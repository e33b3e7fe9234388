#include "coco/ir/module/future.h"

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "absl/base/config.h"
#include "absl/strings/str_cat.h"

namespace coco {

namespace {

// On another thread, there is nobody to throw to.
Future::Result result_of(const std::function<Future::Result()>& work) {
#ifdef ABSL_HAVE_EXCEPTIONS
  try {
    return work();
  } catch (const std::exception& thrown) {
    return absl::UnknownError(absl::StrCat("the task threw an exception: ", thrown.what()));
  } catch (...) {
    return absl::UnknownError("the task threw an exception");
  }
#else
  return work();
#endif
}

using Callbacks = std::vector<std::function<void(const Future::Result&)>>;

void call_all(const Callbacks& callbacks, const Future::Result& result) {
#ifdef ABSL_HAVE_EXCEPTIONS
  std::exception_ptr first_thrown;
  for (const auto& callback : callbacks) {
    try {
      callback(result);
    } catch (...) {
      if (!first_thrown) first_thrown = std::current_exception();
    }
  }
  if (first_thrown) std::rethrow_exception(first_thrown);
#else
  for (const auto& callback : callbacks) callback(result);
#endif
}

}  // namespace

struct Future::State {
  void complete(Result value) {
    std::unique_lock lock(mutex);
    result = std::move(value);
    const auto waiting = std::move(callbacks);
    lock.unlock();
    became_ready.notify_all();
    call_all(waiting, *result);
  }

  std::mutex mutex;
  std::condition_variable became_ready;
  std::optional<Result> result;  // Never changes once it is set.
  Callbacks callbacks;
};

// Shared by the copies of the closure that a launcher gets.
class Future::Task {
 public:
  Task(std::function<Result()> work, std::shared_ptr<State> state)
      : work_(std::move(work)), state_(std::move(state)) {}
  ~Task() {
    if (has_started_) return;
    work_ = nullptr;
    state_->complete(absl::CancelledError("the launcher dropped the task without running it"));
  }

  void run() {
    if (has_started_.exchange(true)) return;
    Result result = result_of(work_);
    work_ = nullptr;  // What the work kept alive is gone by the time that wait() returns.
    state_->complete(std::move(result));
  }

 private:
  std::function<Result()> work_;
  std::shared_ptr<State> state_;
  std::atomic<bool> has_started_{false};
};

Future::Future() : state_(std::make_shared<State>()) {}

Future::Future(Result result) : Future() { state_->result = std::move(result); }

Future Future::launch(std::function<Result()> work, const Launcher& launcher) {
  COCO_CHECK(work, "Future::launch", "the work is empty");
  if (!launcher) return Future(work());
  Future future;
  launcher([task = std::make_shared<Task>(std::move(work), future.state_)] { task->run(); });
  return future;
}

Future::State& Future::state() const {
  COCO_CHECK(state_, "Future", "it has been moved from");
  return *state_;
}

bool Future::is_ready() const {
  const std::scoped_lock lock(state().mutex);
  return state_->result.has_value();
}

Future::Result Future::wait() const {
  std::unique_lock lock(state().mutex);
  state_->became_ready.wait(lock, [&] { return state_->result.has_value(); });
  return *state_->result;
}

void Future::on_ready(std::function<void(const Result&)> callback) const {
  COCO_CHECK(callback, "Future::on_ready", "the callback is empty");
  std::unique_lock lock(state().mutex);
  if (!state_->result) return state_->callbacks.push_back(std::move(callback));
  lock.unlock();
  callback(*state_->result);
}

}  // namespace coco
