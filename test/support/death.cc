#include "coco/test/support/death.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace coco::test {

void expect_death(absl::FunctionRef<void()> misuse, const std::string& text) {
  EXPECT_DEATH(misuse(), testing::HasSubstr(text));
}

}  // namespace coco::test
