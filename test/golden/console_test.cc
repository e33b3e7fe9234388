// What a transcript cannot show.
#include <sstream>

#include "coco/ir/command/command.h"
#include "gtest/gtest.h"

namespace coco {
namespace {

TEST(Console, ColorsErrorsOnRequest) {
  std::istringstream in("x");
  std::ostringstream out;
  std::ostringstream err;
  EXPECT_EQ(run_command({"verify", "-"}, {in, out, err, /*colors_errors=*/true}), 1);
  EXPECT_EQ(err.str(),
            "<stdin>:1:1: \033[1;31merror:\033[0m found 'x', expected 'graph' or 'module'\nx\n^\n");
}

TEST(Console, ReportsOutputThatIsLost) {
  std::istringstream in("graph() {}");
  std::ostream nowhere(nullptr);
  std::ostringstream err;
  EXPECT_EQ(run_command({"print", "-"}, {in, nowhere, err}), 1);
  EXPECT_EQ(err.str(), "coco: error: cannot write to standard output\n");
}

}  // namespace
}  // namespace coco
