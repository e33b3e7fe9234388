// Planning a graph, checking a plan, and reporting on one.
#include "coco/ir/memory/plan.h"

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "coco/ir/edit/find.h"
#include "coco/ir/graph/default_sizes.h"
#include "coco/ir/ir.h"
#include "coco/ir/module/compilation_unit.h"
#include "coco/test/support/death.h"
#include "coco/test/support/parsed.h"
#include "coco/test/support/status.h"

namespace coco::test {
namespace {

using testing::HasSubstr;

struct Snake : OpOf<Snake> {
  static constexpr char kName[] = "acme.Snake";
  static constexpr char kOperands[] = "x";
  static constexpr Traits kTraits = kPure | kElementwise;
  static absl::StatusOr<Type> infer(const TypeContext& context) { return context.type(0); }
};

struct Retag : OpOf<Retag> {
  static constexpr char kName[] = "acme.Retag";
  static constexpr char kOperands[] = "x";
  static constexpr Traits kTraits = kPure | kView;
  static absl::StatusOr<Type> infer(const TypeContext& context) { return context.type(0); }
};

class PlanTest : public testing::Test {
 protected:
  absl::Status plan(absl::string_view text) {
    OpSet ops = builtin_ops();
    ops.add<Snake>();
    ops.add<Retag>();
    graph_ = parsed(text, &ops);
    COCO_ASSIGN_OR_RETURN(plan_, plan_memory(*graph_, options_, &report_));
    return absl::OkStatus();
  }
  const Value* value(const char* name) const {
    return find_value(std::as_const(*graph_), name).value();
  }
  int64_t offset(const char* name) const { return plan_.at(value(name)).offset; }
  absl::Status check_with(const char* name, int64_t moved_to) {
    const Placement old = plan_.at(value(name));
    plan_.place(value(name), {moved_to});
    absl::Status status = check_plan(*graph_, plan_, options_);
    plan_.place(value(name), old);
    return status;
  }

  PlanOptions options_;
  std::unique_ptr<Graph> graph_;
  MemoryPlan plan_;
  MemoryReport report_;
};

constexpr char kOwnOps[] = R"(graph(%x: f32[8]) {
  %a = acme.Retag(%x)
  %b = acme.Snake(%a)
  return %b
})";

constexpr char kShortcut[] = R"(graph(%x: f32[8]) {
  %w = Constant(value=f32[]{2.0})
  %a = Mul(%x, %w)
  %b = Softmax(%a)
  %y = Add(%b, %x)
  return %y
})";

constexpr char kLoop[] = R"(graph(%x: f32[8], %gain: f32[8]) {
  %n = Constant(value=i64[]{2})
  %y = Loop(%n, _, %x) block(%i: i64[], %c: bool[], %a: f32[8]) {
    %b = Mul(%gain, %a)
    %d = Softmax(%b)
    return %c, %d
  }
  return %y
})";

TEST_F(PlanTest, AUsersOpsShareByTheirTraits) {
  ASSERT_OK(plan(kOwnOps));
  EXPECT_EQ(plan_.arena_bytes, 32);
}

TEST_F(PlanTest, EitherWayOfSharingCanBeForbidden) {
  options_.rules.is_view = nullptr;
  ASSERT_OK(plan(kOwnOps));
  EXPECT_NE(offset("a"), offset("x"));
  EXPECT_EQ(offset("b"), offset("a"));
  EXPECT_THAT(check_with("a", offset("x")), FailsWith("%a overwrites %x"));

  options_.rules = {};
  options_.rules.runs_in_place = [](const Op* op) { return !isa<Snake>(op); };
  ASSERT_OK(plan(kOwnOps));
  EXPECT_EQ(offset("a"), offset("x"));
  EXPECT_NE(offset("b"), offset("a"));
  EXPECT_THAT(check_with("b", offset("x")), FailsWith("%b overwrites %x"));
}

TEST_F(PlanTest, OverwritesOnlyWhatIsDead) {
  ASSERT_OK(plan(kShortcut));
  EXPECT_EQ(plan_.find(value("w")), nullptr);
  EXPECT_NE(offset("a"), offset("x"));
  EXPECT_EQ(offset("y"), offset("b"));
  EXPECT_EQ(plan_.arena_bytes, 96);
  EXPECT_EQ(plan_.lower_bound, 96);
  const Placement& a = plan_.at(value("a"));
  EXPECT_THAT((std::vector{a.size, a.start, a.end}), testing::ElementsAre(32, 1, 3));
  EXPECT_THAT(check_with("a", offset("x")), FailsWith("%a overwrites %x, which is still needed"));
  EXPECT_OK(check_with("y", offset("x")));
  expect_death([&] { plan_.at(value("w")); }, "%w is a constant, or was not planned");
}

TEST_F(PlanTest, DoesNotOverwriteAnOperandOfAnotherWidthOrShape) {
  ASSERT_OK(plan(R"(graph(%x: i8[4,4], %row: f32[4]) {
    %wide = Cast(%x, to="f32")
    %y = Add(%row, %wide)
    return %y
  })"));
  EXPECT_EQ(offset("y"), offset("wide"));
  EXPECT_EQ(plan_.arena_bytes, 96);
  plan_.arena_bytes = 1024;
  EXPECT_THAT(check_with("y", offset("row")), FailsWith("%y overwrites"));
}

TEST_F(PlanTest, ALoopKeepsWhatItReadsFromOutside) {
  ASSERT_OK(plan(kLoop));
  EXPECT_THAT(report_.steps,
              testing::ElementsAre("the start of the graph", "Loop %y",
                                   "the start of block 0 of Loop %y", "Mul %b", "Softmax %d",
                                   "the end of block 0 of Loop %y", "the end of the graph"));
  EXPECT_EQ(plan_.at(value("gain")).end, 6);
  const Op* softmax = value("y")->producer()->block(0)->back();
  plan_.place(softmax->result(), plan_.at(value("gain")));
  EXPECT_THAT(check_plan(*graph_, plan_), FailsWith("%d overwrites %gain"));
}

TEST_F(PlanTest, KeepsInputsScratchAndFixedOffsets) {
  options_.rules.keeps_inputs = true;
  options_.rules.scratch_bytes = [](const Op* op) { return isa<Softmax>(op) ? 100 : 0; };
  options_.rules.fixed_offset = [](const Value* x) {
    return x->name() == "y" ? std::optional<int64_t>(512) : std::nullopt;
  };
  ASSERT_OK(plan(kShortcut));
  EXPECT_EQ(offset("y"), 512);
  EXPECT_EQ(plan_.arena_bytes, 544);
  EXPECT_EQ(plan_.at(value("x")).end, 5);
  EXPECT_EQ(plan_.find_scratch(value("a")->producer()), nullptr);
  EXPECT_EQ(plan_.find_scratch(value("b")->producer())->size, 112);
  EXPECT_THAT(check_with("y", 256), FailsWith("%y is at 256, expected 512"));
  plan_.place_scratch(value("b")->producer(), plan_.at(value("a")));
  EXPECT_THAT(check_plan(*graph_, plan_, options_), FailsWith("the scratch of Softmax %b"));
}

TEST_F(PlanTest, NamesFixedOffsetsThatCannotBe) {
  options_.rules.fixed_offset = [](const Value* /*x*/) { return 16; };
  EXPECT_THAT(plan(kShortcut), FailsWith("%x and %a are live at once"));
  options_.rules.fixed_offset = [](const Value* /*x*/) { return 4; };
  EXPECT_THAT(plan(kShortcut), FailsWith("%x is fixed at 4, expected a multiple of 16"));
}

TEST_F(PlanTest, AlignsForTheElementsInAnyCase) {
  options_.rules.alignment = 1;
  ASSERT_OK(plan("graph(%a: i8[9], %b: f64[1]) { return %a, %b }"));
  EXPECT_EQ(offset("b"), 0);
  EXPECT_EQ(plan_.arena_bytes, 17);
  EXPECT_THAT(check_with("b", 9), FailsWith("expected a multiple of 8"));
  EXPECT_THAT(check_with("a", 9), FailsWith("with room for 9 bytes in the arena's 17"));
  EXPECT_THAT(check_plan(*graph_, {}), FailsWith("%a has no place in the plan"));
  options_.rules.alignment = 12;
  expect_death([&] { plan(kOwnOps).IgnoreError(); }, "no power of two");
}

TEST_F(PlanTest, RefusesSizesThatAreOpenOrTooLarge) {
  EXPECT_THAT(plan("graph(%x: f32[N,T]) { return %x }"), FailsWith("--dim N=SIZE --dim T=SIZE"));
  set_default_sizes(*graph_, {{"N", 2}, {"T", 8}});
  EXPECT_EQ(plan_memory(*graph_)->arena_bytes, 64);
  EXPECT_THAT(plan("graph(%x: f32[?]) { return %x }"), FailsWith("--input-shape x=SIZES"));
  EXPECT_THAT(plan("graph(%x: string[2]) { return %x }"), FailsWith("only tensors of numbers"));
  EXPECT_THAT(
      plan("graph(%x: f32[4]) {\n %y = NonZero(%x)\n return %y }"),
      FailsWith("NonZero %y: %y is i64[1,?], whose size is not known: it depends on the data"));
  EXPECT_THAT(plan("graph(%x: f32[N,N]) { return %x }"), FailsWith("--dim N=SIZE ("));
  set_default_sizes(*graph_, {{"N", int64_t{1} << 40}});
  EXPECT_THAT(plan_memory(*graph_), FailsWith("expected under 2^56 bytes"));
}

TEST(Plan, GoesIntoPartitionsButNotIntoOneFunctionTwice) {
  const std::shared_ptr<const Graph> part = parsed(R"(graph(%a: f32[8]) {
    %wide = Concat(%a, %a, %a)
    %sum = ReduceSum(%wide)
    return %sum
  })");
  CompilationUnit unit;
  ASSERT_OK(unit.define({{"part", nullptr, part}}));
  const auto calls = [](int count) {
    auto graph = std::make_unique<Graph>();
    Value* x = graph->add_input("x", {DType::kF32, {8}});
    const Call::Attributes call{"part", {x->type()}, {{DType::kF32, {1}}}, "chip"};
    for (; count > 0; --count)
      graph->add_output("", Builder(*graph).create<Call>({x}, call)->result());
    return graph;
  };
  const auto once = calls(1);
  EXPECT_EQ(plan_memory(*once)->arena_bytes, 32 + 16);
  PlanOptions options;
  options.symbols = &unit;
  ASSERT_OK_AND_ASSIGN(MemoryPlan plan, plan_memory(*once, options));
  EXPECT_EQ(plan.arena_bytes, 32 + 96);
  EXPECT_EQ(plan.at(part->input(0)).offset, plan.at(once->input(0)).offset);
  EXPECT_EQ(plan.at(part->output(0)).offset, plan.at(once->output(0)).offset);
  plan.place(part->input(0), {plan.at(once->input(0)).offset + 16});
  EXPECT_THAT(check_plan(*once, plan, options), FailsWith("%a does not lie exactly on %x"));
  EXPECT_THAT(plan_memory(*calls(2), options), FailsWith("called twice"));
}

TEST(Plan, ObeysACalleesFixedInputAndRefusesItsConstantOutput) {
  CompilationUnit unit;
  ASSERT_OK(unit.define(
      {{"part", nullptr, parsed("graph(%a: f32[]) {\n %b = Sin(%a)\n return %b }")},
       {"idle", nullptr,
        parsed("graph(%a: f32[]) {\n %b = Constant(value=f32[]{1.0})\n return %b }")}}));
  PlanOptions options;
  options.symbols = &unit;
  options.rules.fixed_offset = [](const Value* x) {
    return x->name() == "a" ? std::optional<int64_t>(256) : std::nullopt;
  };
  const auto offset_for = [&](const char* callee) -> absl::StatusOr<int64_t> {
    Graph graph;
    Builder builder(graph);
    Value* x = builder.apply<ReLU>({graph.add_input("x", {DType::kF32, {}})});
    graph.add_output("y", builder.create<Call>({x}, {callee, {x->type()}, {x->type()}})->result());
    COCO_ASSIGN_OR_RETURN(const MemoryPlan plan, plan_memory(graph, options));
    return plan.at(x).offset;
  };
  EXPECT_EQ(offset_for("part").value(), 256);
  EXPECT_THAT(offset_for("idle"), FailsWith("its callee gives a constant"));
}

TEST_F(PlanTest, TheCheckerKeepsToFixedValuesAndRoundedSizes) {
  options_.rules.fixed_offset = [](const Value* x) {
    return x->name() == "x" ? std::optional<int64_t>(0) : std::nullopt;
  };
  ASSERT_OK(plan("graph(%x: f32[1]) {\n %y = Sin(%x)\n return %y }"));
  EXPECT_THAT(check_with("y", 0), FailsWith("%y overwrites %x"));
  plan_.arena_bytes = 20;
  EXPECT_THAT(check_with("y", 16), FailsWith("4 bytes, rounded up,"));
}

TEST_F(PlanTest, ReportsThePeakAndWhatToShrink) {
  ASSERT_OK(plan(kShortcut));
  EXPECT_EQ(report_.to_string(), R"(arena  96 bytes
bound  96 bytes
peak   step 2, Softmax %b
          32  %x: f32[8]
          32  %a: f32[8]
          32  %b: f32[8]
)");
  EXPECT_OK(report_.check_budget(96));
  EXPECT_TRUE(absl::IsResourceExhausted(report_.check_budget(95)));
  EXPECT_THAT(report_.check_budget(64),
              FailsWith("Shrink by 32 bytes what is live at step 2, Softmax %b"));
  report_.arena_bytes = 128;
  EXPECT_THAT(report_.check_budget(100), FailsWith("would fit, but for the gaps"));
}

TEST_F(PlanTest, APicturesNamesStayText) {
  ASSERT_OK(plan(
      R"(graph(%"</title><script>&\x01\xff": f32[8]) { return %"</title><script>&\x01\xff" })"));
  const std::string svg = report_.to_svg();
  EXPECT_THAT(svg,
              HasSubstr(R"(<title>%&quot;&lt;/title&gt;&lt;script&gt;&amp;\x01\xff&quot; f32[8])"));
  EXPECT_THAT(svg, testing::Not(HasSubstr("<script")));
  EXPECT_THAT(MemoryReport().to_svg(), testing::EndsWith("</svg>\n"));
}

}  // namespace
}  // namespace coco::test
