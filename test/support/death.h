#ifndef COCO_TEST_SUPPORT_DEATH_H_
#define COCO_TEST_SUPPORT_DEATH_H_

#include <string>

#include "absl/functional/function_ref.h"

namespace coco::test {

// Expects `misuse`, run in a child process, to stop the program with a message that contains
// `text`. It compiles much faster than EXPECT_DEATH.
void expect_death(absl::FunctionRef<void()> misuse, const std::string& text);

}  // namespace coco::test

#endif  // COCO_TEST_SUPPORT_DEATH_H_
