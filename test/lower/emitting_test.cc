// What a code generator takes from the library: loops, tables and dense layers.
#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <vector>

#include "coco/ir/lower/integer_rules.h"
#include "coco/ir/lower/linear_rules.h"
#include "coco/ir/lower/lookup_table.h"
#include "coco/ir/lower/loop_nest.h"
#include "coco/ir/rewrite/numbers.h"
#include "coco/test/support/case_file.h"
#include "support.h"

namespace coco::test {
namespace {

// Calls `visit` with the index of the result's element and of each operand's.
template <class Visit>
void run_nest(const LoopNest& nest, Visit visit) {
  int64_t count = 1;
  for (const int64_t size : nest.sizes) count *= size;
  for (int64_t turn = 0; turn < count; ++turn) {
    const auto index_in = [&](const LoopNest::Access& access) {
      int64_t index = access.offset;
      int64_t rest = turn;
      for (size_t loop = nest.sizes.size(); loop-- > 0; rest /= nest.sizes[loop])
        index += rest % nest.sizes[loop] * access.strides[loop];
      return index;
    };
    std::vector<int64_t> operands(nest.operands.size());
    std::transform(nest.operands.begin(), nest.operands.end(), operands.begin(), index_in);
    visit(index_in(nest.result), operands);
  }
}

double element_of(const Value* value, int64_t index) {
  return value ? to_doubles(*constant_of(value)).at(index) : 0;
}

// Each result of a copy, an Add or a ReduceSum, as its loops give it. Nothing for another op.
std::vector<std::vector<double>> run_loops(const Op* op) {
  std::vector<std::vector<double>> results;
  for (const Value* y : op->results()) results.emplace_back(y->type().num_elements().value(), -99);
  if (const auto copies = copy_loops(op); copies.ok()) {
    for (const LoopNest& nest : *copies) {
      run_nest(nest, [&](int64_t to, const std::vector<int64_t>& from) {
        results[nest.result.value->index()].at(to) = element_of(nest.operands[0].value, from[0]);
      });
    }
  } else if (isa<Add>(op)) {
    run_nest(*elementwise_loops(op), [&](int64_t to, const std::vector<int64_t>& from) {
      results[0].at(to) = element_of(op->operand(0), from[0]) + element_of(op->operand(1), from[1]);
    });
  } else if (isa<ReduceSum>(op)) {
    const ReductionLoops nests = *reduction_loops(op);
    run_nest(nests.outer, [&](int64_t to, const std::vector<int64_t>& start) {
      results[0].at(to) = 0;
      run_nest(nests.inner, [&](int64_t /*to*/, const std::vector<int64_t>& from) {
        results[0][to] += element_of(op->operand(0), start[0] + from[0]);
      });
    });
  } else {
    results.clear();
  }
  return results;
}

TEST(Loops, GiveWhatTheCasesOfTheKernelsExpect) {
  constexpr DTypeSet kTypes = {DType::kF32, DType::kI16, DType::kI32, DType::kI64,
                               DType::kI8,  DType::kU8,  DType::kF64};
  std::set<std::string> kinds;
  for (const std::string& line : all_case_lines()) {
    const Case c = *parse_case(line);
    if (!c.error.empty() || !kTypes.contains(c.results[0].dtype()) ||
        c.results[0].num_elements() > 2000)
      continue;
    Graph graph;
    Builder builder(graph);
    std::vector<Value*> operands;
    operands.reserve(c.inputs.size());
    for (const Tensor& input : c.inputs)
      operands.push_back(input ? builder.constant(input) : nullptr);
    const Op* op = builder.create(c.attributes, operands);
    if (!limit::static_shapes()(op).ok() ||
        (isa<Add, ReduceSum>(op) && c.results[0].dtype() != DType::kF32))
      continue;
    const std::vector<std::vector<double>> results = run_loops(op);
    for (size_t i = 0; i < results.size(); ++i) {
      EXPECT_THAT(results[i], testing::Pointwise(testing::NanSensitiveDoubleNear(1e-4),
                                                 to_doubles(c.results[i])))
          << line;
      kinds.emplace(op->kind().short_name());
    }
  }
  EXPECT_THAT(kinds, testing::IsSupersetOf({"Add", "Concat", "Expand", "Gather", "Pad", "ReduceSum",
                                            "Reshape", "Slice", "Split", "Tile", "Transpose"}));
}

TEST(Loops, RepeatElementsAsTheKernelOfResizeDoesWhereverTheyClaimTo) {
  int claimed = 0;
  for (int mode = 0; mode < 6 * 4; ++mode) {
    for (const float scale : {1.0F, 2.0F, 2.25F, 3.0F, 7.0F}) {
      Resize::Attributes how;
      how.coordinate_transformation_mode = static_cast<CoordinateTransform>(mode / 4);
      how.nearest_mode = static_cast<NearestMode>(mode % 4);
      const std::vector<Datum> inputs = {Tensor::of<float>({2, 3}, {1, 2, 3, 4, 5, 6}), Datum(),
                                         Tensor::of<float>({2}, {2, scale})};
      Graph graph;
      Builder builder(graph);
      const Op* op = builder.create<Resize>(
          {builder.constant(inputs[0].tensor()), nullptr, builder.constant(inputs[2].tensor())},
          how);
      if (!copy_loops(op).ok()) continue;
      ++claimed;
      EXPECT_EQ(run_loops(op).at(0), to_doubles(cpu::run<Resize>(how, inputs)->front().tensor()))
          << mode;
    }
  }
  EXPECT_EQ(claimed, 7 * 4);
}

TEST(Loops, AreAsFewAsCanBe) {
  const auto graph = scripted("(x: f32[2,3,1,5], bias: f32[5]):\n return x + bias");
  ASSERT_OK_AND_ASSIGN(const LoopNest nest, elementwise_loops(graph->body()->back()));
  EXPECT_THAT(nest.sizes, testing::ElementsAre(6, 5));
  EXPECT_THAT(nest.operands[1].strides, testing::ElementsAre(0, 1));
}

TEST(Loops, SayWhyThereAreNone) {
  const auto softmax = scripted("(x: f32[2]):\n return Softmax(x)");
  EXPECT_THAT(elementwise_loops(softmax->body()->back()), FailsWith("not elementwise"));
  EXPECT_THAT(copy_loops(softmax->body()->back()), FailsWith("more than copy"));
  EXPECT_THAT(reduction_loops(softmax->body()->back()), FailsWith("no reduction"));
  EXPECT_THAT(elementwise_loops(scripted("(x: f32[N]):\n return x + x")->body()->back()),
              FailsWith("not all fixed"));
}

TEST(Tables, HoldAFunctionOfEachByte) {
  const auto graph = parsed(R"(graph(%x: i8[2,2], %other: i8[2,2]) {
    %floor = Constant(value=i8[1,1]{-5})
    %raised = Max(%floor, %x)
    %halved = IntegerIdentity(%x, input_scale=0.5, output_scale=1.0, rounding="to_even")
    %both = Max(%x, %other)
    return %raised, %halved, %both
  })");
  ASSERT_OK_AND_ASSIGN(const Tensor raised,
                       tabulate(graph->output(0)->producer(), *reference_backend()));
  ASSERT_OK_AND_ASSIGN(const Tensor halved,
                       tabulate(graph->output(1)->producer(), *reference_backend()));
  for (int x = -128; x < 128; ++x) {
    EXPECT_EQ(raised.values<int8_t>()[static_cast<uint8_t>(x)], std::max(x, -5));
    EXPECT_EQ(halved.values<int8_t>()[static_cast<uint8_t>(x)], std::nearbyint(x / 2.0));
  }
  EXPECT_EQ(table_operand(graph->output(0)->producer()), graph->input(0));
  EXPECT_THAT(tabulate(graph->output(2)->producer(), *reference_backend()), FailsWith("one byte"));
}

TEST(LinearRules, MakeOneLayerOfAProductAndItsBias) {
  const auto graph = scripted("(x: f32[2,5,3]):\n return x @ random([3, 4]) + random([4])");
  Target chip("chip");
  add_linear_rules(chip.accept<Linear>());
  ASSERT_OK_AND_ASSIGN(const auto lowered, lower(*graph, {chip}, lower_options()));
  EXPECT_EQ(count_ops<Linear>(*lowered), 1);
  EXPECT_THAT(*lowered, HasSameResultsAs(*graph, *reference_backend()));
}

TEST(FloatFallbacks, CountEveryOpUntilTheValuesAreQuantisedAgain) {
  const auto graph = parsed(R"(graph(%x: i8[2], %never: f32[2]) {
    %scale = Constant(value=f32[]{0.5})
    %other = Tan(%never)
    %real = DequantizeLinear(%x, %scale)
    %a = Sin(%real)
    %b = Cos(%a)
    %q = QuantizeLinear(%b, %scale)
    %y = Abs(%q)
    return %y, %other
  })");
  EXPECT_THAT(describe_float_fallbacks(*graph).value(),
              testing::HasSubstr("2 ops, the first of which is Sin"));
  EXPECT_FALSE(describe_float_fallbacks(Graph()));
}

TEST(Target, ChecksWhatItRequiresFirst) {
  const OpLimit needs_rank = [](const Op* op) {
    return op->result()->type().rank() > 0 ? absl::OkStatus() : error("no");
  };
  const Target chip = Target("chip").accept<ReLU>({needs_rank}).require(limit::static_shapes());
  const auto graph = parsed("graph(%x: f32[*]) {\n %y = ReLU(%x)\n return %y }");
  EXPECT_THAT(chip.check(graph->body()->back()), FailsWith("not all fixed"));
}

TEST(Lowering, StatesThePaddingOfAnIntegerConvolutionAndMergesAPadIntoIt) {
  const auto graph = parsed(R"(graph(%x: i8[1,6,6,1]) {
    %amounts = Constant(value=i64[8]{0, 3, 0, 0, 0, 1, 0, 0})
    %zero = Constant(value=i8[]{-7})
    %w = Constant(value=i8[1,2,2,1]{1, -2, 3, 4})
    %padded = Pad(%x, %amounts, %zero)
    %y = IntegerChannelsLastConv2D(%padded, %w, auto_pad="same_upper", input_zero_point=-7)
    return %y
  })");
  using Conv = Integer<ChannelsLast<Conv2D>>;
  const Target chip = Target("chip").accept<Pad, Conv>({limit::max_padding(9)});
  ASSERT_OK_AND_ASSIGN(const auto lowered, lower(*graph, {chip}, lower_options()));
  EXPECT_EQ(count_ops<Pad>(*lowered), 0);
  EXPECT_EQ(cast<Conv>(lowered->body()->back())->attributes().float_op.padding,
            (Padding2D{3, 0, 2, 1}));
  EXPECT_THAT(*lowered, HasSameResultsAs(*graph, *reference_backend()));
}

}  // namespace
}  // namespace coco::test
