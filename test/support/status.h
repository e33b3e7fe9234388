// Matchers and assertions for absl::Status and absl::StatusOr.
#ifndef COCO_TEST_SUPPORT_STATUS_H_
#define COCO_TEST_SUPPORT_STATUS_H_

#include <ostream>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "coco/core/status.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace coco::test {

inline absl::Status status_of(const absl::Status& status) { return status; }
template <class T>
absl::Status status_of(const absl::StatusOr<T>& result) {
  return result.status();
}

// NOLINTBEGIN(readability-identifier-naming): matchers are named as gMock's are.
MATCHER(IsOk, negation ? "fails" : "is OK") {
  *result_listener << "whose status is " << status_of(arg);
  return status_of(arg).ok();
}

// Matches a failure whose message contains `text`.
MATCHER_P(FailsWith, text, "") {
  const absl::Status status = status_of(arg);
  *result_listener << "whose status is " << status;
  return !status.ok() && absl::StrContains(status.message(), text);
}
// NOLINTEND(readability-identifier-naming)

inline testing::AssertionResult is_ok(const absl::Status& status) {
  return testing::AssertionResult(status.ok()) << status.ToString();
}

}  // namespace coco::test

#define EXPECT_OK(...) EXPECT_TRUE(::coco::test::is_ok(::coco::test::status_of(__VA_ARGS__)))
#define ASSERT_OK(...) ASSERT_TRUE(::coco::test::is_ok(::coco::test::status_of(__VA_ARGS__)))

// ASSERT_OK_AND_ASSIGN(auto x, expression_that_gives_a_status_or);
#define ASSERT_OK_AND_ASSIGN(target, ...) \
  COCO_TEST_ASSIGN(COCO_INTERNAL_JOIN(coco_result_, __LINE__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations.
#define COCO_TEST_ASSIGN(result, target, ...) \
  auto result = (__VA_ARGS__);                \
  ASSERT_OK(result);                          \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

#endif  // COCO_TEST_SUPPORT_STATUS_H_
