// Always-on checks for broken C++ preconditions. What a model or a file can cause is a Status.
#ifndef COCO_CORE_CHECK_H_
#define COCO_CORE_CHECK_H_

#include "absl/base/optimization.h"
#include "absl/strings/string_view.h"

namespace coco::internal {

// Prints "coco: CALL: PROBLEM" and aborts.
[[noreturn, gnu::cold]] void die(absl::string_view call, absl::string_view problem);

}  // namespace coco::internal

// Stops the program unless `condition` holds, in every build mode. `problem` is evaluated only
// then.
#define COCO_CHECK(condition, call, problem) \
  (ABSL_PREDICT_TRUE(condition) ? void() : ::coco::internal::die(call, problem))

#endif  // COCO_CORE_CHECK_H_
