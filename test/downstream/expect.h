// Checks that need no test framework, so that a consumer depends on coco alone.
#ifndef COCO_TEST_DOWNSTREAM_EXPECT_H_
#define COCO_TEST_DOWNSTREAM_EXPECT_H_

#include <iostream>
#include <string>

#include "absl/base/config.h"
#include "coco/core/status.h"

template <class Found, class Expected>
absl::Status expect(const char* what, const Found& found, const Expected& expected) {
  if (found == expected) return absl::OkStatus();
  return coco::error(what, " is ", found, ", expected ", expected);
}

// How this file is being compiled, in the words of the table in `run`.
inline std::string configuration() {
#ifdef __clang__
  std::string words = "clang";
#else
  std::string words = "gcc";
#endif
  words += ABSL_LTS_RELEASE_VERSION < 20250000 ? " old-abseil" : " new-abseil";
  absl::StrAppend(&words, " c++", __cplusplus / 100 % 100);
#ifdef __cpp_exceptions
  words += " exceptions";
#else
  words += " no-exceptions";
#endif
#ifdef __cpp_rtti
  return words + " rtti";
#else
  return words + " no-rtti";
#endif
}

// The one argument is the configuration that was asked for.
inline int test_main(int argc, char** argv, absl::Status (*test)()) {
  absl::Status status = expect("the configuration", configuration(), argc == 2 ? argv[1] : "");
  status.Update(test());
  std::cout << status << '\n';
  return status.ok() ? 0 : 1;
}

#endif  // COCO_TEST_DOWNSTREAM_EXPECT_H_
