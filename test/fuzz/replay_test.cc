// The fuzzer's seeds, which include its findings in test/golden/cases/fuzzing.txt.
#include <string>

#include "absl/strings/escaping.h"
#include "coco/test/fuzz/seeds.h"
#include "coco/test/fuzz/targets.h"
#include "coco/test/support/status.h"

namespace coco::test {
namespace {

class Replay : public testing::TestWithParam<Format> {};

TEST_P(Replay, BreaksNoPromise) {
  ASSERT_OK_AND_ASSIGN(const auto seeds, make_seeds(GetParam()));
  size_t used = 0;
  for (const std::string& seed : seeds) {
    const absl::StatusOr<Reach> reach = try_input(GetParam(), seed);
    EXPECT_OK(reach) << absl::CEscape(seed);
    if (reach.ok() && *reach == Reach::kUsed) ++used;
  }
  // Seeds that have all gone stale would pass too.
  EXPECT_GT(used, 100);
  EXPECT_GT(used, seeds.size() / 3);
}

INSTANTIATE_TEST_SUITE_P(Fuzz, Replay, testing::ValuesIn(kFormats), [](const auto& info) {
  return std::string(extension_of(info.param).substr(1));
});

}  // namespace
}  // namespace coco::test
