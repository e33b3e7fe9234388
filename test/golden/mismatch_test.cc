#include <sstream>
#include <string>
#include <vector>

#include "coco/ir/command/command.h"
#include "coco/test/support/status.h"

namespace coco {
namespace {

using testing::HasSubstr;

bool drop(const ReLU* op, Rewriter& rewriter) { return rewriter.replace_with(op->operand(0)); }

TEST(OptTest, NamesAUsersWrongRuleAndSavesAReproducer) {
  CommandOptions options;
  options.passes.add(Pass::of_rules("mine", {Rule::of("drop-relu", Contract::kExact, drop)}));
  std::istringstream in("def f(x: f32[4]): return ReLU(x)");
  std::ostringstream out;
  std::ostringstream err;
  const auto coco = [&](const std::vector<std::string>& arguments) {
    return run_command(arguments, {in, out, err}, options);
  };
  const std::string path = testing::TempDir() + "/checked.coco";

  EXPECT_EQ(coco({"opt", "-", "--format=py", "-o", path, "--passes=mine", "--check"}), 1);
  EXPECT_THAT(err.str(), HasSubstr("<stdin>:1:26: the rule drop-relu changes the numbers of ReLU"));
  EXPECT_THAT(out.str(), HasSubstr("       1        1  ReLU"));
  EXPECT_EQ(coco({"run", path + ".mismatch0.coco"}), 0);
  EXPECT_THAT(out.str(), HasSubstr("output_1 (after0): f32[4]"));
}

}  // namespace
}  // namespace coco
