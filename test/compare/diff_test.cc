#include "coco/ir/compare/diff.h"

#include <algorithm>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "coco/ir/compare/random_inputs.h"
#include "coco/ir/cpu/cpu.h"
#include "coco/ir/graph/builder.h"
#include "coco/test/support/parsed.h"
#include "coco/test/support/status.h"

namespace coco::test {
namespace {

using testing::ElementsAre;

absl::StatusOr<Diff> diff_of(const Graph& a, const Graph& b, const DiffOptions& options = {}) {
  return diff_graphs(a, b, cpu::backend(), *random_inputs(a), options);
}

std::vector<std::string> suspects_in(const Diff& diff) {
  std::vector<std::string> names;
  for (const OpSummary& layer : diff.divergence.value().suspects) names.push_back(layer.name);
  return names;
}

constexpr char kLayers[] = R"(graph(%x: f32[8]) {
  %0 = Constant(value=f32[]{2.0})
  %1 = Constant(value=f32[]{3.0})
  %2 = Tanh(%x) name stem at stem
  %3 = Mul(%2, %0) name twice at twice
  %4 = Mul(%3, %1) name thrice at thrice
  %5 = Sigmoid(%4) name head at head
  return y = %5
})";

constexpr char kFused[] = R"(graph(%x: f32[8]) {
  %0 = Constant(value=f32[]{FACTOR})
  %1 = Tanh(%x) at stem
  %2 = Mul(%1, %0) at twice, thrice
  %3 = Sigmoid(%2) at head
  return y = %3
})";

std::unique_ptr<Graph> fused_with(const char* factor) {
  return parsed(absl::StrReplaceAll(kFused, {{"FACTOR", factor}}));
}

TEST(DiffTest, PairsByLocationAndSeesThroughFusion) {
  ASSERT_OK_AND_ASSIGN(const Diff right, diff_of(*parsed(kLayers), *fused_with("6.0")));
  EXPECT_TRUE(right.agrees() && !right.divergence);
  EXPECT_EQ(right.layers.size(), 3);

  ASSERT_OK_AND_ASSIGN(const Diff wrong, diff_of(*parsed(kLayers), *fused_with("6.6")));
  EXPECT_FALSE(wrong.agrees() || wrong.divergence->only_magnifies);
  EXPECT_THAT(suspects_in(wrong), ElementsAre("twice", "thrice"));
  const ValueComparison& first = wrong.layers[wrong.divergence->layer];
  EXPECT_EQ(first.layer.to_string(), "Mul \"thrice\"");
  EXPECT_NEAR(first.difference->relative_error(), 0.1, 1e-6);
  EXPECT_NEAR(first.difference->snr(), 20, 1e-4);
  EXPECT_THAT((std::ostringstream() << wrong).str(),
              testing::HasSubstr("first diverge at Mul \"thrice\""));

  DiffOptions loose;
  loose.tolerance = 0.11;
  EXPECT_TRUE(diff_of(*parsed(kLayers), *fused_with("6.6"), loose)->agrees());
}

TEST(DiffTest, BlamesTheLayerThatUsesAWrongWeight) {
  constexpr char kText[] = R"(graph(%x: f32[2,2]) {
    %w = Constant(value=f32[2,2]{1.0, 2.0, 3.0, LAST})
    %t = Transpose(%w) name turn
    %a = ReLU(%x) name before
    %y = MatMul(%x, %t) name dense
    return %y, %a
  })";
  ASSERT_OK_AND_ASSIGN(const Diff diff,
                       diff_of(*parsed(absl::StrReplaceAll(kText, {{"LAST", "4.0"}})),
                               *parsed(absl::StrReplaceAll(kText, {{"LAST", "5.0"}}))));
  EXPECT_THAT(suspects_in(diff), ElementsAre("turn", "dense"));
  EXPECT_FALSE(diff.divergence->only_magnifies);
  EXPECT_TRUE(!diff.outputs[0].agrees() && diff.outputs[1].agrees());
}

TEST(DiffTest, PassesOverANameThatMeansSomethingElse) {
  const auto a =
      parsed("graph(%x: f32[8]) {\n %t = Neg(%x)\n %u = Abs(%t)\n %y = Exp(%u)\n return %y\n}");
  const auto b = parsed(
      "graph(%x: f32[8]) {\n %t = Identity(%x)\n %u = Abs(%t)\n %y = Sin(%u)\n return %y\n}");
  EXPECT_THAT(suspects_in(*diff_of(*a, *b)), ElementsAre("y"));
}

TEST(DiffTest, SaysWhenAnUnchangedOpMagnifiesRounding) {
  constexpr char kText[] =
      "graph(%x: f32[]) {\n %k = Constant(value=f32[]{K})\n %t = Mul(%x, %k)\n %y = Floor(%t)\n "
      "return %y\n}";
  const auto with = [&](const char* k) { return parsed(absl::StrReplaceAll(kText, {{"K", k}})); };
  ASSERT_OK_AND_ASSIGN(const Diff diff, diff_graphs(*with("2.0"), *with("1.999999"), cpu::backend(),
                                                    {Tensor::scalar(1.0F)}));
  EXPECT_TRUE(!diff.agrees() && diff.divergence->only_magnifies);
}

TEST(DiffTest, BlamesAJumpBeforeADrift) {
  constexpr char kText[] = R"(graph(%x: f32[8]) {
    %k = Constant(value=f32[]{SLIGHT})
    %m = Constant(value=f32[]{LAST})
    %a = Mul(%x, %k)
    %b = Mul(%a, %k)
    %c = Mul(%b, %k)
    %y = Mul(%c, %m)
    return %y
  })";
  const auto with = [&](const char* slight, const char* last) {
    return parsed(absl::StrReplaceAll(kText, {{"SLIGHT", slight}, {"LAST", last}}));
  };
  EXPECT_THAT(suspects_in(*diff_of(*with("1.0", "1.0"), *with("1.00006", "1.5"))),
              ElementsAre("y"));
  ASSERT_OK_AND_ASSIGN(const Diff drift, diff_of(*with("1.0", "1.0"), *with("1.00006", "1.0")));
  EXPECT_THAT(suspects_in(drift), ElementsAre("b"));
  EXPECT_TRUE(drift.divergence->only_magnifies);
}

TEST(DiffTest, ComparesGivenPairsThroughALayoutAndAScale) {
  const auto a = parsed("graph(%x: f32[2,3]) {\n %0 = HardSwish(%x)\n return %0\n}");
  const auto b = parsed(R"(graph(%x: f32[3,2]) {
    %0 = HardSwish(%x)
    %1 = Constant(value=f32[]{0.01})
    %2 = Constant(value=u8[]{100})
    %3 = QuantizeLinear(%0, %1, %2)
    return %3
  })");
  const Tensor x = Tensor::of<float>({2, 3}, {-1, -0.5, 0, 0.3, 0.6, 1});
  DiffOptions options;
  options.inputs_of_b = *cpu::run<Transpose>({}, {x});
  options.pairs = {{a->output(0), b->output(0), {{1, 0}, 0.01, 100}}};
  options.tolerance = 0.01;
  Backend backend = cpu::backend();
  backend.remove(kind_of<HardSwish>());  // So that the paired value is replaced by a definition.
  EXPECT_TRUE(diff_graphs(*a, *b, backend, {x}, options)->agrees());
  options.pairs[0].encoding.zero_point = 98;
  EXPECT_FALSE(diff_graphs(*a, *b, backend, {x}, options)->agrees());
  options.pairs[0].b = a->output(0);
  EXPECT_THAT(diff_graphs(*a, *b, backend, {x}, options),
              FailsWith("the second model: a pair has a value"));
}

TEST(DiffTest, MatchesInputsAndOutputsByName) {
  const auto a =
      parsed("graph(%p: f32[4], %q: f32[4]) {\n %0 = Sub(%p, %q)\n return d = %0, p = %p\n}");
  EXPECT_TRUE(
      diff_of(
          *a,
          *parsed("graph(%q: f32[4], %p: f32[4]) {\n %0 = Sub(%p, %q)\n return p = %p, d = %0\n}"))
          ->agrees());
  EXPECT_TRUE(
      diff_of(*a, *parsed("graph(%r: f32[4], %s: f32[4]) {\n %0 = Sub(%r, %s)\n return %0, %r\n}"))
          ->agrees());
  EXPECT_THAT(diff_of(*a, *parsed("graph(%p: f32[4], %q: f32[4]) {\n return p = %p\n}"))
                  ->outputs[0]
                  .difference,
              FailsWith("no such output"));
  EXPECT_THAT(diff_of(*a, *parsed("graph(%p: f32[4]) {}")),
              FailsWith("the second model: it has no input for \"q\""));
}

TEST(DiffTest, KeepsOnlyAFewValuesAtATime) {
  Graph graph;
  Builder builder(graph);
  Value* x = graph.add_input("x", {DType::kF32, {1}});
  for (int i = 0; i < 200; ++i) (x = builder.apply<Neg>({x}))->set_name(absl::StrCat("v", i));
  graph.add_output("y", x);
  const auto alive = std::make_shared<float>(1);
  int64_t most_alive = 0;
  Backend backend;
  backend.add<Neg>([&](KernelContext& context) {
    most_alive = std::max<int64_t>(most_alive, alive.use_count() - 1);
    context.set_result(0, *Tensor::borrow(DType::kF32, {1},
                                          {reinterpret_cast<const char*>(alive.get()), 4}, alive));
    return absl::OkStatus();
  });
  EXPECT_EQ(diff_graphs(graph, graph, backend, *random_inputs(graph))->layers.size(), 200);
  EXPECT_LE(most_alive, 3);
}

TEST(DiffTest, WarnsOfAnOutputThatShowsNothing) {
  const auto zeros = parsed("graph(%x: f32[4]) {\n %0 = Sub(%x, %x)\n return %0\n}");
  const auto sums = parsed("graph(%x: f32[4]) {\n %0 = Add(%x, %x)\n return %0\n}");
  const auto warns = testing::HasSubstr("no finite number other than 0");
  EXPECT_THAT(diff_of(*zeros, *zeros)->to_string(), warns);
  EXPECT_THAT(diff_of(*sums, *sums)->to_string(), testing::Not(warns));
}

}  // namespace
}  // namespace coco::test
