#ifndef COCO_TEST_SUPPORT_SMALL_STACK_H_
#define COCO_TEST_SUPPORT_SMALL_STACK_H_

#include "absl/functional/function_ref.h"

namespace coco::test {

// Runs `f` on a thread with a 256 KB stack, which any recursion on the length of a graph overflows.
void on_small_stack(absl::FunctionRef<void()> f);

}  // namespace coco::test

#endif  // COCO_TEST_SUPPORT_SMALL_STACK_H_
