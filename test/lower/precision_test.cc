// Narrowing to f16 and bf16.
#include "coco/ir/lower/precision.h"

#include <string>
#include <vector>

#include "coco/ir/compare/random_inputs.h"
#include "support.h"

namespace coco::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::StartsWith;

struct Narrowing {
  std::unique_ptr<Graph> graph;
  NarrowReport report;
  std::vector<std::string> kept;  // "Add: why".
};

Narrowing narrowed(const Graph& graph, NarrowOptions options = {}, size_t samples = 0) {
  options.backend = reference_backend();
  options.data = {samples, [&](size_t index) { return random_inputs(graph, {index}); }};
  Narrowing result;
  result.graph = narrow_floats(graph, options, &result.report).value();
  for (const NarrowReport::Kept& kept : result.report.kept)
    result.kept.push_back(absl::StrCat(kept.layer.kind, ": ", kept.reason));
  return result;
}

Narrowing narrowed(absl::string_view source, const NarrowOptions& options = {},
                   size_t samples = 0) {
  return narrowed(*scripted(source), options, samples);
}

TEST(Precision, NarrowsWeightsAndKeepsThePorts) {
  for (const DType dtype : {DType::kF16, DType::kBF16}) {
    const Narrowing result =
        narrowed("(x: f32[2,4]):\n return ReLU(x @ random([4,4]))", {dtype}, 2);
    EXPECT_THAT(result.graph, HasOps({"Cast", "MatMul", "ReLU", "Cast"}));
    EXPECT_EQ(result.graph->output(0)->type(), Type(DType::kF32, {2, 4}));
    walk(std::as_const(*result.graph).body(), [&](const Op* op) {
      EXPECT_TRUE(isa<Cast>(op) || op->result()->type().dtype() == dtype);
    });
    EXPECT_TRUE(result.report.narrowed == 2 && result.report.casts == 2 && result.kept.empty());
    EXPECT_TRUE(result.report.error > 0 && result.report.error < 0.02);
  }
}

TEST(Precision, KeepsAMaskUpToTheSoftmaxAndNotTheProducts) {
  const char* source =
      "(x: f32[4,4], mask: bool[4,4]):\n return Softmax(x @ x + Cast(mask, to=f32) * -1e9) @ x";
  EXPECT_THAT(
      narrowed(source).kept,
      ElementsAre("Cast: narrowing it would only add Casts", "Mul: a constant would overflow f16",
                  StartsWith("Add: it follows"), StartsWith("Softmax: it follows")));
  EXPECT_THAT(narrowed(source, {DType::kBF16}).kept, IsEmpty());
}

TEST(Precision, KeepsAnEpsilonUntilItHasDivided) {
  const Narrowing result =
      narrowed("(x: f32[4,4]):\n y = x @ x\n return Tanh(y / Sqrt(Abs(y) + 1e-12)) @ x");
  EXPECT_THAT(result.kept, testing::IsSupersetOf({StartsWith("Add: a constant would vanish"),
                                                  StartsWith("Sqrt: it follows"),
                                                  StartsWith("Div: it follows")}));
  EXPECT_EQ(result.report.casts, 4);
}

TEST(Precision, KeepsLargeIntegersAndWhatAnOpNeeds) {
  EXPECT_THAT(
      narrowed("(n: i64[4,1], x: f32[4,4]):\n return Sin(Cast(n, to=f32) @ random([1,4])) @ x")
          .kept,
      ElementsAre("Cast: f16 does not hold every i64", StartsWith("MatMul: it follows"),
                  StartsWith("Sin: it follows")));
  EXPECT_THAT(narrowed("(x: u8[4,4]):\n return Cast(x, to=f32) @ random([4,4])").graph,
              HasOps({"Cast", "MatMul", "Cast"}));
  EXPECT_THAT(narrowed("(x: f32[4,4]):\n return QuantizeLinear(x @ x, 0.5)").kept,
              ElementsAre("QuantizeLinear: the op needs f32"));
  EXPECT_THAT(
      narrowed("(x: f32[2,2]):\n s = tensor([1.0, 2.0])\n return Resize(x * s, None, s)").graph,
      HasOps({"Cast", "Mul", "Resize", "Cast"}));
}

TEST(Precision, KeepsWhatTheTargetRefuses) {
  NarrowOptions options;
  options.accepts = [](const Op* op) { return !isa<Erf>(op); };
  EXPECT_THAT(narrowed("(x: f32[4,4]):\n return Erf(x @ x)", options).kept,
              ElementsAre("Erf: the target does not accept it in f16"));
}

TEST(Precision, DataShowsWhetherASquareOverflows) {
  const auto kept = [](int factor, size_t samples) {
    return narrowed(
               absl::StrCat("(x: f32[4,4]):\n y = x @ random([4,4], ", factor, ")\n return y * y"),
               {}, samples)
        .kept;
  };
  EXPECT_THAT(kept(1, 0), ElementsAre(StartsWith("Mul: it may overflow")));
  EXPECT_THAT(kept(1, 2), IsEmpty());
  EXPECT_THAT(kept(900, 2), ElementsAre(StartsWith("Mul: the data comes near to overflowing")));
}

TEST(Precision, WithoutDataKeepsWhatFollowsASquareOrALongSumUntilItIsSmallAgain) {
  EXPECT_THAT(narrowed("(x: f32[4,4]):\n return Tanh((x * x) @ x) @ x").kept,
              ElementsAre(StartsWith("Mul: it may overflow"), StartsWith("MatMul: it follows"),
                          StartsWith("Tanh: it follows")));
  EXPECT_THAT(narrowed("(x: f32[4,4]):\n return (x * Reciprocal(Sqrt(x * x))) @ x").kept,
              testing::Not(testing::Contains(StartsWith("MatMul"))));
  EXPECT_THAT(narrowed("(x: f32[N,5000]):\n return ReduceSum(x, [1])").kept,
              ElementsAre(StartsWith("ReduceSum: it may overflow")));
}

TEST(Precision, KeepsABoundJustBelowOneAndALargeAttribute) {
  EXPECT_THAT(narrowed("(x: f32[4,4]):\n return Log(1 - Min(x @ x, 0.9999)) @ x").kept,
              ElementsAre("Min: a bound is too near to 1 for f16", StartsWith("Sub: it follows"),
                          StartsWith("Log: it follows")));
  EXPECT_THAT(narrowed("(x: f32[4,4]):\n return Gemm(x, x, alpha=1e5)").kept,
              ElementsAre("Gemm: an attribute would overflow f16"));
}

TEST(Precision, FollowsAMaskOutOfABlockAndAnEpsilonIntoOne) {
  const auto graph = parsed(R"(graph g(%x: f32[4,4], %c: bool[], %n: i64[]) {
    %mask = Constant(value=f32[]{-1e9})
    %epsilon = Constant(value=f32[]{1e-12})
    %masked = If(%c) block {
      %0 = Add(%x, %mask)
      return %0
    } block {
      return %x
    }
    %1 = Softmax(%masked)
    %2 = MatMul(%1, %x)
    %3 = Add(%2, %epsilon)
    %y = Loop(%n, _, %3) block(%i: i64[], %go: bool[], %a: f32[4,4]) {
      %4 = Log(%a)
      %5 = MatMul(%4, %x)
      return %go, %5
    }
    return %y
  })");
  EXPECT_THAT(narrowed(*graph).kept, testing::IsSupersetOf({StartsWith("Softmax: it follows"),
                                                            StartsWith("Log: it follows")}));
}

TEST(Precision, KeepsAnOpWithAnOperandOfUnknownType) {
  const auto graph = parsed(R"(graph g(%x: ?[2,2], %w: f32[2,2]) {
    %y = MatMul(%x, %w)
    return %y
  })");
  EXPECT_THAT(narrowed(*graph).kept, ElementsAre("MatMul: the op needs f32"));
}

TEST(Precision, NamesTheSampleAndTheLayerThatFail) {
  const auto graph = scripted("(x: f32[N]):\n pairs = Reshape(x, [-1,2])\n return pairs");
  NarrowOptions options;
  options.backend = reference_backend();
  options.data = {1,
                  [](size_t /*index*/) { return std::vector<Datum>{Tensor::of<float>({1}, {1})}; },
                  [](size_t /*index*/) { return "odd.npy"; }};
  EXPECT_THAT(narrow_floats(*graph, options),
              FailsWith("sample 0, from odd.npy: <script>:2:10: Reshape %pairs"));
}

TEST(Precision, LeavesEachOutputsValueItsName) {
  const Narrowing result =
      narrowed("(x: f16[2]):\n h = ReLU(x)\n y = Cast(h, to=f32)\n return h, y");
  EXPECT_EQ(result.graph->output(0)->name(), "h");
  EXPECT_EQ(result.graph->output(1)->name(), "y");
}

TEST(Precision, DataShowsWhereDigitsAreLost) {
  const auto graph = scripted(
      "(x: f32[4,4]):\n y = (x @ random([4,4]) + 500 - 500) @ random([4,4])\n return Tanh(y) @ "
      "random([4,4])");
  EXPECT_THAT(narrowed(*graph).kept, IsEmpty());
  const Narrowing result = narrowed(*graph, {}, 3);
  EXPECT_THAT(result.kept, testing::Contains("Add: the data shows too much error"));
  EXPECT_LE(result.report.error, 5e-3);
  EXPECT_GE(result.report.narrowed, 2);
}

TEST(Precision, CastsWhereFewestValuesCross) {
  EXPECT_THAT(narrowed("(a: f32[2,2], b: f32[2,2]):\n return Split(Concat(a, b, axis=1) @ "
                       "random([4,4]), axis=1, num_outputs=4)")
                  .graph,
              HasOps({"Concat", "Cast", "MatMul", "Cast", "Split"}));
  EXPECT_THAT(
      narrowed("(x: f16[2,2]):\n return Cast(Cast(x, to=f32) @ random([2,2]), to=f16)").graph,
      HasOps({"MatMul"}));
}

TEST(Precision, NarrowsInsideBlocks) {
  const auto graph = parsed(R"(graph g(%x: f32[2,2], %c: bool[]) {
    %a = MatMul(%x, %x)
    %y = If(%c) block {
      %0 = MatMul(%a, %x)
      return %0
    } block {
      return %x
    }
    return %y
  })");
  EXPECT_THAT(narrowed(*graph, {}, 4).graph, HasOps({"Cast", "MatMul", "If", "MatMul", "Cast"}));
}

TEST(Precision, PassesOnAFaultInTheData) {
  NarrowOptions options{
      DType::kF16,
      {2,
       [](size_t index) -> absl::StatusOr<std::vector<Datum>> {
         return std::vector<Datum>{*Tensor::zeros(DType::kF32, {2, index == 0 ? 2 : 3})};
       }},
      reference_backend()};
  EXPECT_THAT(narrow_floats(*scripted("(x: f32[2,2]):\n return x @ x"), options),
              FailsWith("sample 1"));
}

TEST(Precision, DataNeedsABackend) {
  NarrowOptions options;
  options.data = {1, [](size_t /*index*/) { return std::vector<Datum>(); }};
  EXPECT_THAT(narrow_floats(Graph(), options), FailsWith("there is no backend"));
}

}  // namespace
}  // namespace coco::test
