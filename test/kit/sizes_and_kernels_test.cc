// What a user's op, rule and kernel can ask about sizes, seeds and sequences.
#include <memory>
#include <optional>
#include <vector>

#include "coco/ir/cpu/cpu.h"
#include "coco/ir/exec/code.h"
#include "coco/ir/graph/shapes.h"
#include "coco/ir/graph/size_analysis.h"
#include "coco/ir/ir.h"
#include "coco/ir/rewrite/driver.h"
#include "coco/ir/testing/matchers.h"
#include "coco/ir/text/parser.h"
#include "gmock/gmock.h"

namespace coco::own_sizes {
namespace {

// Zeros, with the sizes on the diagonal of a 2 by 2 matrix.
struct Diagonal : OpOf<Diagonal> {
  static constexpr char kName[] = "acme.Diagonal";
  static constexpr char kOperands[] = "sizes";
  static absl::StatusOr<Type> infer(const TypeContext& context) {
    const Shape sizes = context.matrix_integers(0).value_or(Shape(4));
    return Type(DType::kF32, {sizes[0], sizes[3]});
  }
};

TEST(OwnSizesTest, ATypeRuleReadsAMatrixRowByRow) {
  Graph graph;
  Builder builder(graph);
  Value* matrix = builder.constant(Tensor::of<int64_t>({2, 2}, {5, 6, 7, 8}));
  EXPECT_THAT(builder.apply<Diagonal>({matrix}), matchers::HasType("f32[5,8]"));
}

constexpr char kProduct[] = R"(graph(%x: f32[?], %y: f32[?]) {
  %t = Tanh(%x)
  %a = Mul(%x, %t)
  %b = Mul(%x, %y)
  return %a, %b
})";

TEST(OwnSizesTest, ARuleSeesWhichUnknownSizesAreEqual) {
  const std::unique_ptr<Graph> graph = parse_graph(kProduct).value();
  const auto swap = [](const Mul* op, Rewriter& rewriter) {
    const SizeAnalysis& sizes = rewriter.sizes();
    return !op->operand(0)->producer() &&
           certainly_same_shape(sizes.type(op->operand(0)), sizes.type(op->operand(1))) &&
           rewriter.replace_with(rewriter.apply<Mul>({op->operand(1), op->operand(0)}));
  };
  PassContext context;
  ASSERT_TRUE(apply_rules(*graph, {Rule::of("swap", Contract::kExact, swap)}, context).ok());
  EXPECT_EQ(graph->output(0)->producer()->operand(1), graph->input(0));
  EXPECT_EQ(graph->output(1)->producer()->operand(0), graph->input(0));
}

TEST(OwnSizesTest, AReplacementKeepsWhatWasKnown) {
  const std::unique_ptr<Graph> graph = parse_graph(kProduct).value();
  SizeAnalysis sizes(*graph);
  const Value* fresh = Builder(*graph).apply<Identity>({graph->output(0)});
  EXPECT_FALSE(certainly_same_shape(sizes.type(fresh), sizes.type(graph->input(0))));
  sizes.replace(graph->output(0), fresh);
  EXPECT_TRUE(certainly_same_shape(sizes.type(fresh), sizes.type(graph->input(0))));
}

TEST(OwnSizesTest, APassCanAskWhatIsLeftOut) {
  PassOptions options;
  options.exact = true;
  options.skipped = {"mine"};
  const PassContext context(options);
  EXPECT_TRUE(context.leaves_out("mine", Contract::kExact));
  EXPECT_TRUE(context.leaves_out("other", Contract::kRounding));
  EXPECT_FALSE(context.leaves_out("other", Contract::kExact));
}

TEST(OwnKernelTest, TakingASequenceLeavesTheCallersAlone) {
  const Kernel append_seed = [](KernelContext& context) {
    EXPECT_NE(context.next_seed(), context.next_seed());
    context.set_result(0, context.take(0).inserted(0, context.input(1)));
    return absl::OkStatus();
  };
  const std::vector<Datum> inputs = {Datum::sequence(DType::kF32, {}), Tensor::scalar(1.0F)};
  const auto results = run_kernel(append_seed, AnyAttributes::of<SequenceInsert>({}), inputs);
  EXPECT_EQ(results.value()[0].elements().size(), 1);
  EXPECT_EQ(inputs[0].elements().size(), 0);
}

}  // namespace
}  // namespace coco::own_sizes
