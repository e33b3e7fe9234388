// Trying what might abort, spin or fill the memory, in a process of its own.
#ifndef COCO_TEST_LIMITS_CHILD_H_
#define COCO_TEST_LIMITS_CHILD_H_

#include <sys/resource.h>

#include <string>

#include "absl/base/config.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace coco::test {

// A sanitizer reserves terabytes of addresses, so under one only the CPU time is capped.
#if defined(ABSL_HAVE_ADDRESS_SANITIZER) || defined(ABSL_HAVE_THREAD_SANITIZER)
inline constexpr bool kCapsMemory = false;
#else
inline constexpr bool kCapsMemory = true;
#endif

// Runs `f` in a child, with that much memory and two minutes of CPU time. Gives "OK", the message
// of its error, or "killed by signal N".
std::string in_child(absl::FunctionRef<absl::Status()> f, rlim_t memory = rlim_t{2} << 30);

// Runs the command with arguments that are separated by spaces. An error has what it printed.
absl::Status command(absl::string_view arguments);

}  // namespace coco::test

#endif  // COCO_TEST_LIMITS_CHILD_H_
