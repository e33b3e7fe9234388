#include "coco/test/support/small_stack.h"

#include <pthread.h>

#include "coco/core/check.h"

namespace coco::test {

void on_small_stack(absl::FunctionRef<void()> f) {
  const auto run = [](void* function) -> void* {
    (*static_cast<absl::FunctionRef<void()>*>(function))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_t thread{};
  const bool ran = pthread_attr_init(&attributes) == 0 &&
                   pthread_attr_setstacksize(&attributes, 256 << 10) == 0 &&
                   pthread_create(&thread, &attributes, run, &f) == 0 &&
                   pthread_join(thread, nullptr) == 0;
  COCO_CHECK(ran, "on_small_stack", "cannot run a thread");
  pthread_attr_destroy(&attributes);
}

}  // namespace coco::test
