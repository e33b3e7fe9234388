// What the pass manager does around whole passes.
#include <string>

#include "coco/core/located_status.h"
#include "coco/ir/ir.h"
#include "coco/ir/module/compilation_unit.h"
#include "coco/ir/script/script.h"
#include "coco/test/support/parsed.h"
#include "same_results.h"

namespace coco::test {
namespace {

using matchers::HasOps;

constexpr char kClipped[] = R"(graph(%x: f32[N,4]) {
  %six = Constant(value=f32[]{6.0})
  %a = Neg(%x) name first at first
  %b = Clip(%a, _, %six) name clip at clip
  %c = Abs(%b) name last at last
  return y = %c
})";

// It counts nothing, as a careless pass would not.
absl::Status drop_clips(Graph& graph, PassContext& /*context*/) {
  for (Op* op : graph.body()->ops()) {
    if (!isa<Clip>(op)) continue;
    op->result()->replace_all_uses_with(op->operand(0));
    graph.manager().erase(op);
  }
  return absl::OkStatus();
}

TEST(WholePassTest, AWrongPassIsNamedUndoneAndNotRunAgain) {
  const auto graph = parsed(kClipped);
  ASSERT_OK_AND_ASSIGN(const PassReport report,
                       builtin_passes()
                           .add({"mine", drop_clips, {}, Contract::kRounding})
                           .run(*graph, "mine,dce,mine", checked()));
  ASSERT_EQ(report.mismatches.size(), 1);
  EXPECT_THAT(report.mismatches[0].diagnostic.to_string(),
              testing::StartsWith(
                  "last: the pass mine changes the numbers at Clip \"clip\" or Abs \"last\":"));
  EXPECT_EQ(to_string(*graph), to_string(*parsed(kClipped)));
  ASSERT_OK_AND_ASSIGN(const auto code,
                       Code::compile(*report.mismatches[0].reproducer, cpu::backend()));
  ASSERT_OK_AND_ASSIGN(const auto sides, code->run({}));
  EXPECT_NE(sides[0].tensor(), sides[1].tensor());
}

TEST(WholePassTest, APassWithNoContractIsNamedButKept) {
  const auto graph = parsed(kClipped);
  ASSERT_OK_AND_ASSIGN(const PassReport report,
                       PassManager().add({"mine", drop_clips}).run(*graph, "mine", checked()));
  EXPECT_THAT(report.mismatches, testing::IsEmpty());
  EXPECT_THAT(report.warnings, testing::ElementsAre(testing::StartsWith(
                                   "the pass mine changes the numbers at Clip \"clip\"")));
  EXPECT_THAT(graph, HasOps({"Neg", "Abs"}));
}

TEST(WholePassTest, AnExactRunSaysWhichPassItLeavesOut) {
  const auto graph = parsed(kClipped);
  PassOptions options;
  options.exact = true;
  EXPECT_THAT(PassManager().add({"mine", drop_clips}).run(*graph, "mine", options)->warnings,
              testing::ElementsAre(testing::HasSubstr("pass mine is left out")));
  EXPECT_THAT(graph, HasOps({"Neg", "Clip", "Abs"}));
}

TEST(WholePassTest, ALossyPassRunsOnlyWhenAllowed) {
  const auto graph = parsed(kClipped);
  PassManager manager;
  manager.add({"mine", drop_clips, {}, Contract::kLossy});
  PassOptions options = checked();
  EXPECT_THAT(manager.run(*graph, "mine", options)->warnings,
              testing::ElementsAre(testing::HasSubstr("pass mine is left out")));
  EXPECT_THAT(graph, HasOps({"Neg", "Clip", "Abs"}));
  options.allow_lossy = true;
  EXPECT_TRUE(manager.run(*graph, "mine", options)->mismatches.empty());
  EXPECT_THAT(graph, HasOps({"Neg", "Abs"}));
  EXPECT_THAT(manager.check_names("mine, nine"), FailsWith("did you mean 'mine'"));
}

TEST(PassManagerTest, CanSkipItsPassesPipelinesAndRules) {
  for (const char* name : {"cse", "default", "times-one"})
    EXPECT_TRUE(builtin_passes().can_skip(name)) << name;
  EXPECT_FALSE(builtin_passes().can_skip("cse,dce"));
  EXPECT_FALSE(PassManager().can_skip("cse"));
}

TEST(WholePassTest, APassThatCannotBeCheckedSaysSo) {
  const auto add_input = [](Graph& graph, PassContext& /*context*/) {
    graph.add_input("more", Type(DType::kF32, {}));
    return absl::OkStatus();
  };
  EXPECT_THAT(
      PassManager().add({"mine", add_input}).run(*parsed(kClipped), "mine", checked())->warnings,
      testing::ElementsAre(testing::HasSubstr("mine is not checked")));
  PassOptions options = checked();
  options.backend = std::make_shared<Backend>();
  EXPECT_THAT(
      PassManager().add({"mine", drop_clips}).run(*parsed(kClipped), "mine", options)->warnings,
      testing::ElementsAre(testing::ContainsRegex("mine is not checked.*no kernel")));
}

// Its definition is not what its kernel computes.
struct Twofaced : OpOf<Twofaced> {
  static constexpr char kName[] = "test.Twofaced";
  static constexpr char kOperands[] = "x";
  static constexpr Traits kTraits = kPure;
  static absl::StatusOr<Type> infer(const TypeContext& context) { return context.type(0); }
  static std::vector<Value*> expand(Builder& builder, Operands operands) {
    return {builder.apply<Abs>(operands)};
  }
};

TEST(WholePassTest, ExpandAndCseAreChecked) {
  const OpSet ops = builtin_ops().add<Twofaced>();
  const auto graph = parsed(
      "graph(%x: f32[4]) {\n %a = test.Twofaced(%x)\n %b = test.Twofaced(%x)\n return %a, %b\n}",
      &ops);
  const auto backend = std::make_shared<Backend>(cpu::backend());
  float calls = 0;  // So it is not pure either.
  backend->add<Twofaced>([&](KernelContext& context) {
    context.set_result(0, Tensor::of<float>({4}, {++calls, 0, 0, 0}));
    return absl::OkStatus();
  });
  PassOptions options{backend};
  options.check = true;
  ASSERT_OK_AND_ASSIGN(const PassReport report,
                       builtin_passes().run(*graph, "expand,cse", options));
  EXPECT_THAT(report.mismatches, testing::ElementsAre(testing::Field(&Mismatch::rule, "expand"),
                                                      testing::Field(&Mismatch::rule, "cse")));
  EXPECT_THAT(report.passes, testing::Each(testing::Field(&Tally::changes, 0)));
  EXPECT_THAT(graph, HasOps({"test.Twofaced", "test.Twofaced"}));
}

TEST(WholePassTest, InliningIsCheckedAndKeepsToTheUnitsLimit) {
  constexpr char kSource[] = "def g(x: f32[4]): return Tanh(ReLU(x))\n";
  for (const size_t limit : {100, 5}) {
    UnitOptions unit_options;
    unit_options.max_inlined_ops = limit;
    CompilationUnit unit(unit_options);
    ASSERT_OK(define(unit, kSource));
    const auto graph = parsed(R"(graph(%x: f32[4]) {
      %a = Call(%x, callee="g", inputs=[f32[4]], outputs=[f32[4]]) meta {"device": "npu"}
      %b = Call(%a, callee="g", inputs=[f32[4]], outputs=[f32[4]])
      return %b
    })");
    PassOptions options = checked();
    options.symbols = &unit;
    const absl::StatusOr<PassReport> report = builtin_passes().run(*graph, "inline", options);
    if (limit == 5) {
      EXPECT_THAT(report, FailsWith("the limit of 5 ops"));
    } else {
      EXPECT_EQ(report->passes[0].checked, 1);
      EXPECT_EQ(graph->body()->front()->metadata(), (Metadata{{"device", "npu"}}));
    }
  }
}

TEST(WholePassTest, AFoldedConstantIsNotCountedAsCheckedAndNeedsABackend) {
  constexpr char kText[] =
      "graph() {\n %0 = Constant(value=f32[]{4.0})\n %1 = Sqrt(%0)\n return %1\n}";
  ASSERT_OK_AND_ASSIGN(const PassReport report,
                       builtin_passes().run(*parsed(kText), "fold", checked()));
  EXPECT_TRUE(report.passes[0].changes == 1 && report.passes[0].checked == 0 &&
              report.warnings.empty());
  EXPECT_THAT(builtin_passes().run(*parsed(kText), "default")->warnings,
              testing::ElementsAre(testing::HasSubstr("PassOptions::backend is not set")));
  EXPECT_THAT(builtin_passes().run(*parsed(kClipped), "default")->warnings, testing::IsEmpty());
}

TEST(WholePassTest, AFusedConvolutionKeepsItsNotesAndNothingCrossesABoundary) {
  constexpr char kText[] = R"(graph(%x: f32[N,1,3]) {
    %w = Constant(value=f32[1,1,1]{2.0})
    %a = Conv1D(%x, %w) name conv meta {"device": "npu"}
    %b = Mul(%a, %w) name scale meta {"device": "cpu", "note": "kept"}
    %c = Shape(%x, end=1) meta {"device": "npu"}
    %d = Shape(%x, end=1) meta {"device": "cpu"}
    %e = Shape(%b, end=1) meta {"device": "dsp"}
    return %b, %c, %d, %e
  })";
  PassOptions options = checked();
  const auto fused = parsed(kText);
  ASSERT_OK(builtin_passes().run(*fused, "default", options));
  EXPECT_THAT(fused, HasOps({"Conv1D", "Shape"}));
  EXPECT_EQ(fused->output(0)->producer()->name(), "conv");
  EXPECT_EQ(fused->output(0)->producer()->metadata(),
            (Metadata{{"device", "npu"}, {"note", "kept"}}));

  options.boundary_keys = {"device"};
  const auto apart = parsed(kText);
  ASSERT_OK(builtin_passes().run(*apart, "default", options));
  EXPECT_THAT(apart, HasOps({"Conv1D", "Mul", "Shape", "Shape", "Shape"}));
}

struct Noise : OpOf<Noise> {
  static constexpr char kName[] = "test.Noise";
  static constexpr char kOperands[] = "";
  static constexpr Traits kTraits = kImpure;
};

TEST(WholePassTest, AGraphWithAnEffectIsNotRunToCheckAPass) {
  const auto graph = parsed(kClipped);
  graph->body()->append(graph->manager().create<Noise>());
  ASSERT_OK_AND_ASSIGN(const PassReport report,
                       builtin_passes()
                           .add({"mine", drop_clips, {}, Contract::kRounding})
                           .run(*graph, "mine", checked()));
  EXPECT_TRUE(report.mismatches.empty());
  EXPECT_THAT(report.warnings, testing::Contains(testing::HasSubstr("test.Noise is impure")));
}

}  // namespace
}  // namespace coco::test
