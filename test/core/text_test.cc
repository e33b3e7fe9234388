// Names, locations and diagnostics as text.
#include <string>
#include <utility>
#include <vector>

#include "coco/core/diagnostic.h"
#include "coco/core/internal/text/name_list.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/located_status.h"
#include "coco/core/location.h"
#include "gtest/gtest.h"

namespace coco::internal {
namespace {

TEST(Text, QuotesWhateverIsNotAnIdentifier) {
  const std::pair<std::string, std::string> cases[] = {
      {"conv_1", "conv_1"},
      {"größe", "größe"},
      {"", R"("")"},
      {"1st", R"("1st")"},
      {"a.b c", R"("a.b c")"},
      {"a\"b\\c\n", R"("a\"b\\c\n")"},
      {std::string("\0\x1b", 2), R"("\x00\x1b")"},
      {"\xe2\x80\x8b", R"("\xe2\x80\x8b")"},          // A space of no width.
      {"\xc0\xaf", R"("\xc0\xaf")"},                  // Overlong.
      {"\xed\xa0\x80", R"("\xed\xa0\x80")"},          // A surrogate.
      {"\xf4\x90\x80\x80", R"("\xf4\x90\x80\x80")"},  // Past U+10FFFF.
      {"a\xe2\x82", R"("a\xe2\x82")"},                // Cut short.
  };
  for (const auto& [text, printed] : cases) EXPECT_EQ(quote_if_needed(text), printed);
}

TEST(Text, SuggestsOnlyANearName) {
  const std::vector<std::string> names = split_names("stride, padding, group");
  EXPECT_EQ(did_you_mean("strides", names), "; did you mean 'stride'?");
  EXPECT_EQ(did_you_mean("GROUP", names), "; did you mean 'group'?");
  EXPECT_EQ(did_you_mean("epsilon", names), "");
}

TEST(NameList, FindsByIndexAndByName) {
  static_assert(count_names("") == 0 && count_names("a, bc") == 2);
  EXPECT_EQ(name_at("a, bc", 1), "bc");
  EXPECT_EQ(name_at("a, bc", 2), "");
  EXPECT_EQ(find_name("a, bc", "bc"), 1U);
  EXPECT_FALSE(find_name("a, bc", "b"));
}

TEST(Location, PrintsOnOneLine) {
  const Location conv("conv");
  const std::pair<Location, std::string> cases[] = {
      {Location(), ""},
      {Location("net.py", 3), "net.py:3"},
      {Location("net.py", 3, 7), "net.py:3:7"},
      {Location("net.py", 0, 7), "net.py:0:7"},
      {Location("two\nlines"), R"("two\nlines")"},
      {Location::fuse({conv, Location(), Location("norm"), conv}), "conv, norm"},
  };
  for (const auto& [location, printed] : cases) EXPECT_EQ(location.to_string(), printed);
}

TEST(Location, FusingKeepsABoundedNumberOfPlaces) {
  Location fused = Location::fuse({Location()});
  EXPECT_FALSE(fused.is_known());
  for (int line = 1; line <= 100; ++line) fused = Location::fuse({fused, Location("f", line)});
  EXPECT_EQ(fused.places().size(), Location::kMaxPlaces);
}

TEST(Diagnostic, BecomesOneLineOfAStatus) {
  EXPECT_TRUE(to_status({}).ok());
  EXPECT_EQ(to_status({{Location("f", 1), "first"}, {Location(), "second"}}),
            with_location(absl::InvalidArgumentError("f:1: first\nsecond"), Location("f", 1)));
  EXPECT_EQ(error_at(Location("f"), absl::NotFoundError("gone")),
            with_location(absl::NotFoundError("f: gone"), Location("f")));
}

}  // namespace
}  // namespace coco::internal
