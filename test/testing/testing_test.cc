// The matchers and the helpers that users' tests depend on: each can fail.
#include "coco/ir/cpu/cpu.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/testing/matchers.h"
#include "coco/ir/testing/same_results.h"
#include "coco/test/support/parsed.h"
#include "gmock/gmock.h"

namespace coco::matchers {
namespace {

using testing::Not;

TEST(MatchersTest, PassAndFail) {
  const auto graph = test::parsed("graph(%x: f32[N]) {\n %0 = ReLU(%x)\n return %0\n}");
  const absl::Status bad = parse_graph("graph() {\n Relu()\n}").status();
  EXPECT_THAT(absl::StatusOr<int>(1), testing::AllOf(IsOk(), Not(FailsWith("")), Not(FailsAt({}))));
  EXPECT_THAT(bad,
              testing::AllOf(Not(IsOk()), FailsWith("Relu"), Not(FailsWith("Tanh")),
                             FailsAt(Location("<text>", 2, 2)), Not(FailsAt(Location("<text>")))));
  EXPECT_THAT(graph, testing::AllOf(IsValid(), HasOps({"ReLU"}), Not(HasOps({}))));
  EXPECT_THAT(graph->output(0), testing::AllOf(HasType("f32[N]"), Not(HasType("f32[1]"))));
  EXPECT_THAT(graph->find_input("none"), Not(HasType("f32[N]")));
  graph->output(0)->set_type({});
  EXPECT_THAT(*graph, Not(IsValid()));

  const Tensor one = Tensor::scalar(1.0F);
  EXPECT_THAT(Datum(Tensor::scalar(1.00001F)), IsNear(one));
  EXPECT_THAT(Tensor::scalar(1.01F), testing::AllOf(Not(IsNear(one)), IsNear(one, 0.02)));
  EXPECT_THAT(Tensor::scalar(1.0), Not(IsNear(one)));
  EXPECT_EQ(testing::DescribeMatcher<Tensor>(IsNear(one), /*negation=*/true),
            "not (is within 0.0001 of f32[]{1.0})");
}

TEST(SameResultsTest, FailsForADifferenceAndForWantOfAComparison) {
  const auto graph = test::parsed(R"(graph(%x: f32[N]) {
    %six = Constant(value=f32[]{6.0})
    %a = Identity(%x)
    %b = Clip(%a, _, %six) name clip
    return %b
  })");
  const auto drop_last = [](Graph& edited) {
    Op* op = edited.body()->back();
    op->result()->replace_all_uses_with(op->operand(0));
    edited.manager().erase(op);
    return absl::OkStatus();
  };
  const auto original = graph->clone();
  EXPECT_THAT(check_edit(*graph, cpu::backend(), drop_last),
              FailsWith("first diverge at Clip \"clip\""));
  EXPECT_THAT(graph, Not(HasSameResultsAs(*original, cpu::backend())));
  EXPECT_THAT(check_edit(*graph, cpu::backend(), drop_last), IsOk());
  EXPECT_THAT(check_same_results(*original, *original, Backend()), FailsWith("no kernel"));
  const auto untyped = test::parsed("graph(%x: ?) {\n return %x\n}");
  EXPECT_THAT(check_same_results(*untyped, *untyped, Backend()), FailsWith("nothing was compared"));
}

}  // namespace
}  // namespace coco::matchers
