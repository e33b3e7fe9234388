// The channels-last ops, and the pass that lays a graph out for them.
#include "coco/ir/lower/layout.h"

#include <fstream>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "coco/ir/compare/diff.h"
#include "coco/ir/compare/random_inputs.h"
#include "coco/ir/graph/interfaces.h"
#include "coco/ir/graph/layout_notes.h"
#include "coco/ir/lower/internal/shared/labelling.h"
#include "coco/ir/ops/channels_last.h"
#include "coco/ir/ops/quantization_notes.h"
#include "coco/ir/passes/passes.h"
#include "coco/test/support/case_file.h"
#include "support.h"

namespace coco::test {
namespace {

TEST(Permutation, ComposesAsTransposesDo) {
  const Permutation last = Permutation::channels_last(4);
  EXPECT_EQ(last.to_vector(), (std::vector<int64_t>{0, 2, 3, 1}));
  EXPECT_EQ(last.inverse().to_vector(), (std::vector<int64_t>{0, 3, 1, 2}));
  EXPECT_EQ(last.apply(std::string("NCHW")), "NHWC");
  EXPECT_EQ(last.then(*Permutation::of({1, 0, 2, 3})).apply(std::string("NCHW")), "HNWC");
  EXPECT_TRUE(last.then(last.inverse()) == Permutation::identity(4) && last != Permutation());
  EXPECT_TRUE(Permutation::channels_last(2).is_identity() && last.rank() == 4 && last[3] == 1);
  EXPECT_FALSE(Permutation::of({0, 0}) || Permutation::of({1, 2}) || Permutation::of({-1, 0}));
}

Tensor with_last_channels(const Tensor& tensor) {
  if (!tensor || tensor.rank() < 3) return tensor;
  return (*cpu::run<Transpose>({Permutation::channels_last(tensor.rank()).to_vector()},
                               {tensor}))[0]
      .tensor();
}

TEST(ChannelsLastOps, GiveOnnxRuntimesResultsWithTheirAxesMoved) {
  std::set<std::string> covered;
  std::ifstream file("test/cpu/cases/onnxruntime.txt");
  for (std::string line; std::getline(file, line);) {
    if (line.empty() || line[0] == '#') continue;
    ASSERT_OK_AND_ASSIGN(const Case c, parse_case(line));
    const std::optional<AnyAttributes> moved = with_channels_last(c.attributes);
    if (!moved) continue;
    EXPECT_EQ(with_channels_first(*moved), c.attributes);
    Graph graph;
    Builder builder(graph);
    std::vector<Value*> operands;
    operands.reserve(c.inputs.size());
    for (const Tensor& input : c.inputs)
      operands.push_back(input ? builder.constant(with_last_channels(input)) : nullptr);
    graph.add_output("y", builder.create(*moved, operands)->result());
    ASSERT_OK_AND_ASSIGN(const auto code, Code::compile(graph, *reference_backend()));
    ASSERT_OK_AND_ASSIGN(const std::vector<Datum> results, code->run({}));
    EXPECT_THAT(results[0], matchers::IsNear(with_last_channels(c.results[0])))
        << line.substr(0, 80);
    covered.insert(moved->kind().name);
  }
  const OpSet ops = builtin_ops();
  for (const OpKind* kind : ops.kinds())
    EXPECT_EQ(covered.count(kind->name), with_channels_first(AnyAttributes(*kind)) ? 1 : 0)
        << kind->name;
}

TEST(ChannelsLastOps, SayWhereTheirChannelsAre) {
  const auto graph =
      scripted("(x: f32[1,5,6,3]):\n return ChannelsLastConv2D(x, random([8,2,4,3]))");
  const Op* conv = graph->output(0)->producer();
  EXPECT_THAT(conv->result(), matchers::HasType("f32[1,4,3,8]"));
  EXPECT_TRUE(SlidingWindow::of(conv)->channels_last);
  EXPECT_EQ(SlidingWindow::of(conv)->size, (Shape{2, 4}));
  EXPECT_EQ(Weights::of(conv)->channel_axis, 3);
  EXPECT_EQ(Work::of(conv)->multiply_adds, 4 * 3 * 8 * 2 * 4 * 3);
  EXPECT_FALSE(AxisMap::of(conv)->operands[0][3].result_axis);
  EXPECT_EQ(AxisMap::of(conv)->operands[1][0].result_axis, 3);
}

TEST(ChannelsLastOps, AreFusedWithAsTheOthersAre) {
  const auto graph = scripted(
      "(x: f32[1,3,3,3]):\n return ChannelsLastConv2D(Pad(x, [0,1,0,0, 0,0,2,0]), "
      "random([3,3,3,3])) * [1.0,2.0,3.0]");
  const auto original = graph->clone();
  ASSERT_OK(builtin_passes().run(*graph, "default", lower_options().passes));
  EXPECT_THAT(graph, HasOps({"ChannelsLastConv2D"}));
  EXPECT_THAT(graph, HasSameResultsAs(*original, *reference_backend()));
}

// Softmax, for a user.
struct Normalize : OpOf<Normalize> {
  static constexpr char kName[] = "test.Normalize";
  static constexpr char kOperands[] = "x";
  static constexpr Traits kTraits = kPure;
  struct Attributes {
    int64_t along = 1;
    bool says_so = true;
    COCO_ATTRIBUTES(along, says_so);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context) { return context.type(0); }
  static std::vector<Value*> expand(Builder& builder, Operands operands,
                                    const Attributes& attributes) {
    return {builder.apply<Softmax>(operands, {attributes.along})};
  }
  using Interfaces = Implements<AxisMap>;
  std::optional<AxisMap> axis_map() const {
    return attributes().says_so ? AxisMap::along(this, 1, "along")
                                : AxisMap::aligned(this, 1, {attributes().along});
  }
};

// Of a function of `x`, which is a cube, and in which conv() is at hand. It must give the same
// results.
std::unique_ptr<Graph> laid_out(absl::string_view body, absl::string_view more_arguments = "") {
  const OpSet ops = builtin_ops().add<Normalize>();
  const std::unique_ptr<Graph> graph =
      scripted(absl::StrCat("(x: f32[N,3,3,3]", more_arguments, "):\n ", body,
                            "\ndef conv(x):\n return Conv2D(x, random([3,3,1,1]))"),
               &ops);
  std::unique_ptr<Graph> moved = graph->clone();
  const auto report = PassManager()
                          .add(channels_last_pass())
                          .run(*moved, "channels-last", lower_options(/*checks=*/true).passes);
  EXPECT_TRUE(report.ok() && report->mismatches.empty()) << report.status();
  EXPECT_THAT(moved, HasSameResultsAs(*graph, *reference_backend()));
  return moved;
}

TEST(Layout, PassesThroughEachOpThatNamesItsAxes) {
  for (const char* op : {"ReLU(y)",
                         "y * random([3,1,1])",
                         "y + random([3])",
                         "PReLU(y, random([3,1]))",
                         "Concat(y, y, axis=-1)",
                         "Split(y, [1,2], axis=2)[1]",
                         "Slice(y, [0,0,1], [9,9,9])",
                         "Pad(y, [0,0,1,0, 0,0,0,2])",
                         "Pad(y, [1,1], None, [3])",
                         "ReduceMax(y, [2])",
                         "Softmax(y, axis=1)",
                         "Resize(y, None, tensor([1.0,1.0,2.0,3.0]))",
                         "Tile(y, [1,1,2,1])",
                         "CumSum(y, 1)",
                         "TopK(y, [2])[0]",
                         "BatchNorm(y, [1.0,2.0,3.0], random([3]), random([3]), [1.0,2.0,3.0])",
                         "InstanceNorm(y, random([3]), random([3]))",
                         "LayerNorm(y, random([3,3,3]), axis=1)",
                         "LRN(y, size=3)",
                         "DequantizeLinear(QuantizeLinear(y, [0.5,0.25,1.0]), [0.5,0.25,1.0])",
                         "test.Normalize(y)",
                         "Resize(y, None, None, Shape(y) * [1,1,2,2])"}) {
    const auto graph = laid_out(absl::StrCat("y = conv(x)\n return conv(", op, ")"));
    EXPECT_EQ(count_ops<Transpose>(*graph), 2) << op << "\n" << bare_text(*graph);
  }
}

TEST(Layout, GoesAroundAnOpThatDoesNotSayWhereItNamesThem) {
  EXPECT_EQ(count_ops<Transpose>(*laid_out("return conv(test.Normalize(conv(x), says_so=False))")),
            4);
}

TEST(Layout, AbsorbsTheModelsOwnTransposes) {
  EXPECT_THAT(
      laid_out("return Transpose(ReLU(conv(Transpose(x, perm=[0,3,1,2]))), perm=[0,2,3,1])"),
      HasOps({"ChannelsLastConv2D", "ReLU"}));
  EXPECT_THAT(
      laid_out("y = Transpose(conv(x), perm=[0,3,2,1])\n return conv(Transpose(Softmax(y), "
               "perm=[0,3,2,1]))"),
      HasOps({"Transpose", "ChannelsLastConv2D", "Softmax", "ChannelsLastConv2D", "Transpose"}));
}

TEST(Layout, ReordersTheWeightsAfterAFlatten) {
  EXPECT_THAT(laid_out("rows = Flatten(conv(x))\n return Gemm(rows, random([2,27]), trans_b=True), "
                       "rows @ random([27,2])"),
              HasOps({"Transpose", "ChannelsLastConv2D", "Flatten", "Gemm", "MatMul"}));
}

TEST(Layout, ReordersAWeightThatProductsShareOnce) {
  const auto graph =
      laid_out("w = random([27,2])\n y = conv(x)\n return Flatten(y) @ w, Flatten(ReLU(y)) @ w");
  EXPECT_EQ(graph->output(0)->producer()->operand(1), graph->output(1)->producer()->operand(1));
}

TEST(Layout, MakesAReshapeOfATransposeThatMovesNoData) {
  EXPECT_THAT(laid_out("return GlobalAvgPool(x)"),
              HasOps({"Transpose", "ChannelsLastGlobalAvgPool", "Reshape"}));
}

TEST(Layout, TransposesWhereTheTensorIsSmallest) {
  EXPECT_THAT(laid_out("return Tile(Slice(conv(x), [0], [2], [3]), [1,1,4,4])"),
              HasOps({"Transpose", "ChannelsLastConv2D", "Slice", "Transpose", "Tile"}));
  // Two Transposes of the inputs would cost more than one of the sum.
  EXPECT_THAT(laid_out("return conv(x + k)", ", k: f32[N,3,3,3]"),
              HasOps({"Add", "Transpose", "ChannelsLastConv2D", "Transpose"}));
}

TEST(Layout, PermutesASharedWeightOnce) {
  const auto graph =
      scripted("(x: f32[1,3,4,4]):\n w = random([3,3,2,2])\n return Conv2D(Conv2D(x, w), w)");
  ASSERT_OK(builtin_passes()
                .add(channels_last_pass())
                .run(*graph, "cse,channels-last", lower_options().passes));
  EXPECT_EQ(count_ops<Constant>(*graph), 1);
}

TEST(Layout, TransposesThatCancelLeaveTheScaleOfAnOutput) {
  for (const QuantizationParams& own : {QuantizationParams{0.5, 0}, QuantizationParams{0.25, 3}}) {
    const auto graph =
        parsed("graph(%x: i8[2,3]) { %t = Transpose(%x)\n %y = Transpose(%t)\n return %y }");
    note_quantization(graph->input(0), {0.5, 0});
    note_quantization(graph->output(0), own);
    ASSERT_OK(builtin_passes().add(channels_last_pass()).run(*graph, "channels-last,default"));
    EXPECT_EQ(count_ops<Transpose>(*graph), 0);
    EXPECT_EQ(noted_quantization(graph->input(0)), (QuantizationParams{0.5, 0}));
    EXPECT_EQ(noted_quantization(graph->output(0)), own);
  }
}

TEST(Layout, AnOutputKeepsItsScaleWithItsChannelsLast) {
  const auto graph = parsed("graph(%x: i8[1,2,3,4]) { %y = Abs(%x)\n return y = %y }");
  note_quantization(graph->output(0), {0.25, 3});
  ASSERT_OK(move_channels_last(*graph, "y"));
  EXPECT_EQ(noted_quantization(graph->output(0)), (QuantizationParams{0.25, 3}));
}

TEST(Layout, LaysOutEachBlockAndKeepsWhatCrossesIt) {
  const auto graph = parsed(R"(graph g(%x: f32[1,3,3,3], %c: bool[]) {
    %a = MaxPool2D(%x, window=[1, 2], padding=[0, 0, 0, 1])
    %y = If(%c) block {
      %0 = AvgPool2D(%a, window=[2, 1], padding=[1, 0, 0, 0])
      return %0
    } block {
      return %a
    }
    return %y
  })");
  const auto original = graph->clone();
  ASSERT_OK(PassManager().add(channels_last_pass()).run(*graph, "channels-last"));
  EXPECT_EQ((count_ops<MaxPool2D, AvgPool2D>(*graph)), 0);
  EXPECT_THAT(graph, HasSameResultsAs(*original, *reference_backend()));
}

TEST(Layout, MovesAPortAndNotesThatForADiff) {
  const auto graph =
      scripted("(x: f32[1,3,3,3], k: f32[3]):\n a = Conv2D(x, random([3,3,1,1]))\n return a + k");
  graph->body()->set_output_name(0, "y");
  const auto moved = graph->clone();
  EXPECT_THAT(move_channels_last(*moved, "z"), FailsWith("no input or output \"z\""));
  EXPECT_THAT(move_channels_last(*moved, "k"), FailsWith("input \"k\": it is f32[3]"));
  ASSERT_OK(move_channels_last(*moved, "x"));
  ASSERT_OK(move_channels_last(*moved, "y"));
  EXPECT_THAT(move_channels_last(*moved, "x"), FailsWith("already"));
  ASSERT_OK(
      PassManager().add(channels_last_pass()).run(*moved, "channels-last", lower_options().passes));
  EXPECT_EQ(count_ops<Transpose>(*moved), 0);
  const Permutation last = Permutation::channels_last(4);
  Value* inner = moved->output(0)->producer()->operand(0);
  EXPECT_TRUE(noted_input_layout(*moved, 0) == last && noted_output_layout(*moved, 0) == last &&
              noted_layout(inner) == last);

  const auto agrees = [&](size_t layer) {
    const Diff diff = *diff_graphs(*graph, *moved, *reference_backend(), *random_inputs(*graph));
    return diff.layers.at(layer).agrees();
  };
  EXPECT_TRUE(agrees(0) && agrees(1));
  note_layout(inner, Permutation::identity(4));
  EXPECT_TRUE(!agrees(0) && agrees(1));
  note_output_layout(*moved, 0, Permutation::identity(4));
  EXPECT_FALSE(agrees(1));
  note_output_layout(*moved, 0, last);
  note_input_layout(*moved, 0, Permutation::identity(4));
  EXPECT_FALSE(agrees(1));
}

TEST(Labelling, CostsNoMoreThanAnyOtherLabels) {
  struct Term {
    std::vector<lowering::Labelling::Item> items;
    bool label;
    int64_t cost;
  };
  constexpr unsigned kItems = 8;
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 engine(seed);
    lowering::Labelling labelling(kItems);
    std::vector<Term> terms(14);
    for (Term& term : terms) {
      term = {std::vector<lowering::Labelling::Item>(1 + engine() % 3), engine() % 2 == 0,
              static_cast<int64_t>(engine() % 9)};
      for (auto& item : term.items) item = engine() % kItems;
      labelling.pay_if_any(term.items, term.label, term.cost);
    }
    const auto cost_of = [&](unsigned labels) {
      int64_t total = 0;
      for (const Term& term : terms) {
        const auto has_label = [&](unsigned item) { return (labels >> item & 1) == term.label; };
        total += std::any_of(term.items.begin(), term.items.end(), has_label) ? term.cost : 0;
      }
      return total;
    };
    int64_t least = cost_of(0);
    for (unsigned labels = 1; labels < 1U << kItems; ++labels)
      least = std::min(least, cost_of(labels));
    const std::vector<std::optional<bool>> found = std::move(labelling).solve();
    for (const bool otherwise : {false, true}) {
      unsigned labels = 0;
      for (unsigned item = 0; item < kItems; ++item)
        labels |= (found[item].value_or(otherwise) ? 1U : 0U) << item;
      EXPECT_EQ(cost_of(labels), least) << seed;
    }
  }
}

}  // namespace
}  // namespace coco::test
