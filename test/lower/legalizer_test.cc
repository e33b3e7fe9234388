// Targets, routes and reports.
#include <string>
#include <vector>

#include "coco/core/located_status.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/onnx/export.h"
#include "coco/ir/onnx/import.h"
#include "coco/ir/onnx/opset.h"
#include "coco/ir/onnx/target.h"
#include "coco/ir/ops/channels_last.h"
#include "coco/ir/rewrite/building.h"
#include "coco/ir/rewrite/driver.h"
#include "coco/test/support/death.h"
#include "support.h"

namespace coco::test {
namespace {

using testing::HasSubstr;

const Op* last_op(const Graph& graph) { return graph.output(0)->producer(); }

std::string refusal(const OpLimit& limit, absl::string_view source) {
  return std::string(limit(last_op(*scripted(source))).message());
}

template <class From, class To>
Rule swap_rule(const char* name, Contract contract = Contract::kRounding) {
  return Rule::of(name, contract, [](const From* op, Rewriter& rewriter) {
    return replace_with_op(rewriter, AnyAttributes(kind_of<To>()), {op->operand(0)});
  });
}

TEST(Limits, SayWhatIsFoundAndWhatIsExpected) {
  const char* conv =
      "(x: f32[N,1,9], w: f32[1,1,3]):\n return Conv1D(x, w, stride=2, dilation=3, padding=[0,1])";
  EXPECT_EQ(refusal(limit::dtypes({DType::kI8}), conv), "it computes with f32, expected i8");
  EXPECT_EQ(refusal(limit::max_rank(2), conv), "it has a tensor of rank 3, expected at most 2");
  EXPECT_EQ(refusal(limit::static_shapes(), conv), "its shapes are not all fixed");
  EXPECT_EQ(refusal(limit::constant_operand(1), conv), "its operand weight is not a constant");
  EXPECT_EQ(refusal(limit::attribute("stride", 1), conv), "its stride is [2], expected 1");
  EXPECT_EQ(refusal(limit::attribute("groups", 1), conv), "it has no attribute groups");
  EXPECT_EQ(refusal(limit::max_window(2), conv), "its window is [3], expected at most 2");
  EXPECT_EQ(refusal(limit::max_stride(1), conv), "its stride is [2], expected at most 1");
  EXPECT_EQ(refusal(limit::max_dilation(2), conv), "its dilation is [3], expected at most 2");
  EXPECT_EQ(refusal(limit::max_padding(0), conv), "its padding is [0,1], expected at most 0");
  EXPECT_EQ(refusal(limit::no_broadcast(), "(x: f32[2,3], y: f32[3]):\n return x + y"),
            "it may broadcast an operand");
  EXPECT_EQ(refusal(limit::no_broadcast(), "(x: f32[3]):\n return x + [[2.0]]"),
            "it may broadcast an operand");
  for (const OpLimit& limit :
       {limit::dtypes({DType::kF32}), limit::max_rank(3), limit::constant_operand(2),
        limit::attribute("stride", 2), limit::max_window(3), limit::max_stride(2),
        limit::max_dilation(3), limit::max_padding(1), limit::no_broadcast()})
    EXPECT_EQ(refusal(limit, conv), "");
}

TEST(Limits, LeaveOutWhatAnOpLacksAndConstantParameters) {
  for (const OpLimit& limit : {limit::dtypes({DType::kF32}), limit::max_window(0)})
    EXPECT_EQ(refusal(limit, "(x: f32[6]):\n return Reshape(x, [2,3])"), "");
  EXPECT_EQ(refusal(limit::no_broadcast(), "(x: f32[6]):\n return x * 2"), "");
}

TEST(Target, TakesAnyOfItsRowsAndAllThatItRequires) {
  Target chip("chip");
  chip.accept<Softmax>({limit::attribute("axis", 0)})
      .accept(kind_of<Softmax>(), {limit::max_rank(1)})
      .accept_kinds([](const OpKind& kind) { return kind.has(kElementwise); })
      .require(limit::static_shapes());
  const auto check = [&](absl::string_view source) {
    return chip.check(last_op(*scripted(source)));
  };
  EXPECT_OK(check("(x: f32[2]):\n return Softmax(x)"));
  EXPECT_OK(check("(x: f32[2,2]):\n return Softmax(x, axis=0)"));
  EXPECT_OK(check("(x: f32[2]):\n return Tanh(x)"));
  EXPECT_THAT(check("(x: f32[2,2]):\n return Softmax(x)"),
              FailsWith("expected 0; or else it has a tensor of rank 2"));
  EXPECT_THAT(check("(x: f32[N]):\n return Tanh(x)"), FailsWith("not all fixed"));
  EXPECT_THAT(check("(x: f32[2]):\n return Flatten(x)"), FailsWith("no such op"));
  EXPECT_TRUE(chip.may_accept(kind_of<Constant>()) && chip.may_accept(kind_of<Exp>()) &&
              !chip.may_accept(kind_of<Flatten>()));
  EXPECT_EQ(chip.name(), "chip");
  EXPECT_TRUE(chip.lowerings().empty() && chip.fusions().empty() && !chip.prefers_channels_last());
}

TEST(Target, StopsAtMisuse) {
  expect_death([] { Target(""); }, "Target: the name is empty");
  expect_death([] { Target("chip").accept<Add>({OpLimit()}); }, "a limit is empty");
  expect_death([] { Target("chip").add_dtype_fallback(DType::kF32, DType::kI8); },
               "two types of floats");
  expect_death([] { lower(Graph(), {}).IgnoreError(); }, "there is no target");
}

TEST(Legalizer, LeavesWhatIsAcceptedAsItIs) {
  const auto graph = scripted("(x: f32[2]):\n return Identity(Gelu(x))");
  ASSERT_OK_AND_ASSIGN(const auto lowered,
                       lower(*graph, {Target("chip").accept<Identity, Gelu>()}));
  EXPECT_EQ(to_string(*lowered), to_string(*graph));
}

TEST(Legalizer, BacksOutOfARuleThatLeadsNowhere) {
  Target chip("chip");
  chip.accept<Max>().add_lowering(swap_rule<ReLU, Erf>("dead-end"));
  LowerReport report;
  EXPECT_THAT(lower(*scripted("(x: f32[2]):\n return ReLU(x)"), {chip}, lower_options(), &report),
              HasOps({"Max"}));
  EXPECT_EQ(tally_of(report.passes, "dead-end").changes, 0);
}

TEST(Legalizer, TakesTheShortestRoute) {
  Target chip("chip");
  chip.accept<Conv1D>({limit::max_padding(0)}).accept<Pad, Split, Concat>();
  const auto graph =
      scripted("(x: f32[1,4,5]):\n return Conv1D(x, random([4,2,3]), group=2, padding=1)");
  EXPECT_THAT(lower(*graph, {chip}, lower_options()), HasOps({"Pad", "Conv1D"}));
}

TEST(Legalizer, EndsThoughRulesUndoEachOtherOrGrowForEver) {
  Target chip("chip");
  chip.accept<Concat>()
      .add_lowering(swap_rule<Sin, Cos>("there"))
      .add_lowering(swap_rule<Cos, Sin>("back"));
  for (const int copies : {2, 3, 5}) {
    chip.add_lowering(
        Rule::of("grow", Contract::kRounding, [copies](const Sin* op, Rewriter& rewriter) {
          const Value* longer = rewriter.apply<Concat>(std::vector(copies, op->operand(0)));
          const Value* sines = rewriter.apply<Sin>({longer});
          const int64_t size = op->result()->type().shape()[0].value();
          return rewriter.replace_with(rewriter.apply<Slice>(
              {sines, integers_constant(rewriter, {0}), integers_constant(rewriter, {size})}));
        }));
  }
  EXPECT_THAT(lower(*scripted("(x: f32[1]):\n return Sin(x)"), {chip}, lower_options()),
              FailsWith("tried there: it needs Cos"));
}

TEST(Legalizer, ReportsEveryOpThatIsLeftByCause) {
  Target chip("chip");
  chip.accept<Conv1D>({limit::max_window(1)}).accept<Add>();
  const auto graph = scripted(
      "(x: f32[1,1,8]):\n a = Erf(x)\n b = ReLU(Conv1D(a, random([1,1,3])))\n return Erf(b)");
  LowerReport report;
  const absl::Status status = lower(*graph, {chip}, lower_options(), &report).status();
  EXPECT_THAT(status.message(),
              HasSubstr("4 ops cannot be lowered to chip:\n\nErf: the target has no such op\n"
                        "  at Erf \"a\" at <script>:2:6\n  at Erf at <script>:4:9\n"));
  EXPECT_EQ(location_of(status), Location("<script>", 2, 6));
  ASSERT_EQ(report.obstacles.size(), 4);
  EXPECT_EQ(report.obstacles[1].refusal, "its window is [3], expected at most 1");
  EXPECT_THAT(report.obstacles[2].tried,
              testing::Contains("relu-as-max: it needs Max, but the target has no such op"));
}

TEST(Legalizer, CountsTheOpsThatItCannotTellApart) {
  Graph graph;
  Value* x = graph.add_input("x", {DType::kF32, {4}});
  for (int i = 0; i < 1000; ++i) x = Builder(graph).apply<Erf>({x});
  graph.body()->add_output(x);
  EXPECT_EQ(lower(graph, {Target("chip")}, lower_options()).status().message(),
            "1000 ops cannot be lowered to chip:\n\nErf: the target has no such op\n"
            "  at Erf, 1000 times");
}

TEST(Legalizer, ACheckFindsAWrongRuleAndAnotherRouteIsTaken) {
  Target chip("chip");
  chip.accept<Abs, Max>().add_lowering(swap_rule<ReLU, Abs>("wrong"));
  const auto graph = scripted("(x: f32[4]):\n return ReLU(x)");
  EXPECT_THAT(lower(*graph, {chip}, lower_options()), HasOps({"Abs"}));
  LowerReport report;
  EXPECT_THAT(lower(*graph, {chip}, lower_options(/*checks=*/true), &report), HasOps({"Max"}));
  ASSERT_EQ(report.passes.mismatches.size(), 1);
  EXPECT_EQ(report.passes.mismatches[0].rule, "wrong");
}

TEST(Legalizer, PutsCastsOnlyAtTheEdgesOfWhatIsConverted) {
  Target chip("chip");
  chip.accept<MatMul, Tanh>({limit::dtypes({DType::kF16})})
      .accept<Cast>()
      .add_dtype_fallback(DType::kF32, DType::kF16);
  LowerReport report;
  const auto graph = scripted("(x: f32[3,8]):\n return Tanh(x @ random([8,8])) @ random([8,2])");
  EXPECT_THAT(lower(*graph, {chip}, lower_options(/*checks=*/true), &report),
              HasOps({"Cast", "MatMul", "Tanh", "MatMul", "Cast"}));
  EXPECT_EQ(tally_of(report.passes, "f32-as-f16").checked, 3);
  EXPECT_THAT(report.passes.mismatches, testing::IsEmpty());
  EXPECT_THAT(
      lower(*scripted("(x: f32[1,1]):\n return x @ full([1,1], 1e6)"), {chip}, lower_options()),
      FailsWith("a constant would overflow f16"));
  chip.accept<Add>({limit::dtypes({DType::kF16})});
  EXPECT_THAT(lower(*scripted("(x: f32[2]):\n return x + 1e-9"), {chip}, lower_options()),
              FailsWith("a constant would vanish in f16"));
  EXPECT_OK(lower(*scripted("(x: f32[2]):\n return x + [1e-9, 1.0]"), {chip}, lower_options()));
}

TEST(Legalizer, HoldsARuleThatNarrowsToTheNarrowerTolerance) {
  const auto mismatches_with = [](double factor) {
    Target chip("chip");
    chip.accept<Tanh, Mul>({limit::dtypes({DType::kF16})}).accept<Cast>();
    chip.add_lowering(
        Rule::of("narrow", Contract::kRounding, [=](const Tanh* op, Rewriter& rewriter) {
          const Value* y =
              rewriter.apply<Tanh>({rewriter.apply<Cast>({op->operand(0)}, {DType::kF16})});
          return rewriter.replace_with(
              rewriter.apply<Mul>({y, scalar_constant(rewriter, factor, y)}));
        }));
    LowerReport report;
    lower(*scripted("(x: f32[64]):\n return Tanh(x)"), {chip}, lower_options(/*checks=*/true),
          &report)
        .IgnoreError();
    return report.passes.mismatches.size();
  };
  EXPECT_EQ(mismatches_with(1.002), 0);
  EXPECT_EQ(mismatches_with(1.05), 1);
}

TEST(Legalizer, NarrowsIntegersOnlyIfLossIsAllowed) {
  Target chip("chip");
  chip.accept<Add>({limit::dtypes({DType::kI32})})
      .accept<Cast>()
      .add_dtype_fallback(DType::kI64, DType::kI32);
  const auto graph = scripted("(x: i64[2]):\n return x + 1");
  LowerOptions options = lower_options();
  EXPECT_THAT(lower(*graph, {chip}, options), FailsWith("i64-as-i32: it is lossy"));
  options.passes.allow_lossy = true;
  EXPECT_THAT(lower(*graph, {chip}, options), HasOps({"Cast", "Add", "Cast"}));
}

TEST(Legalizer, LeavesAPinnedOpUnlessLossIsAllowed) {
  const auto graph = scripted("(x: f32[2]):\n return ReLU(x)");
  graph->body()->back()->set_metadata({{kPinnedKey, "it is special"}});
  LowerOptions options = lower_options();
  EXPECT_THAT(lower(*graph, {Target("chip").accept<Max>()}, options),
              FailsWith("it is pinned, since it is special"));
  options.passes.allow_lossy = true;
  EXPECT_THAT(lower(*graph, {Target("chip").accept<Max>()}, options), HasOps({"Max"}));
  erase_metadata(graph->body()->back(), kPinnedKey);
  Metadata twice = {{"a", "1"}, {"b", "2"}, {"a", "3"}};
  erase_metadata(twice, "a");
  EXPECT_EQ(twice, (Metadata{{"b", "2"}}));
  EXPECT_TRUE(last_op(*graph)->metadata().empty());
}

TEST(Legalizer, UnrollsWithinItsBudgetAndLowersInsideWhatStays) {
  const auto graph = parsed(R"(graph g(%x: f32[2]) {
    %n = Constant(value=i64[]{5})
    %y = Loop(%n, _, %x) block(%i: i64[], %c: bool[], %a: f32[2]) {
      %0 = Neg(%a)
      return %c, %0
    }
    return %y
  })");
  LowerOptions options = lower_options();
  EXPECT_THAT(lower(*graph, {Target("chip").accept<Loop, Mul>()}, options),
              HasOps({"Loop", "Mul"}));
  EXPECT_THAT(lower(*graph, {Target("chip").accept<Mul>()}, options),
              HasOps(std::vector<std::string>(5, "Mul")));
  options.max_unrolled_ops = 10;
  EXPECT_THAT(lower(*graph, {Target("chip").accept<Mul>()}, options),
              FailsWith("more ops than max_unrolled_ops"));
}

TEST(Legalizer, FoldsALargeWeightThatARuleMoves) {
  Target chip("chip");
  chip.accept<Gemm>({limit::attribute("trans_b", true), limit::constant_operand(Gemm::kB)});
  EXPECT_THAT(lower(*scripted("(x: f32[1,1024]):\n return x @ random([1024,512])"), {chip},
                    lower_options()),
              HasOps({"Gemm"}));
}

TEST(Legalizer, FoldsASharedWeightOnce) {
  const auto graph = scripted(
      "(x: f32[1,16]):\n w = random([16,16])\n"
      " return Gemm(Gemm(Gemm(x, w, trans_b=True), w, trans_b=True), w, trans_b=True)");
  ASSERT_OK_AND_ASSIGN(const auto lowered,
                       lower(*graph, {Target("chip").accept<MatMul>()}, lower_options()));
  EXPECT_EQ(count_ops<Constant>(*lowered), 1);
  EXPECT_THAT(lowered, HasSameResultsAs(*graph, *reference_backend()));
}

TEST(Legalizer, AssumesThatNoTensorIsEmptyUnlessItIsExact) {
  const auto graph = scripted("(x: f32[N,M,4]):\n return Flatten(x)");
  const Target chip = Target("chip").accept<Reshape>();
  LowerOptions options = lower_options();
  EXPECT_THAT(lower(*graph, {chip}, options), HasOps({"Reshape"}));
  options.passes.exact = true;
  EXPECT_THAT(lower(*graph, {chip}, options), FailsWith("1 op cannot be lowered"));
}

TEST(Legalizer, ChecksNoRuleOnAnEmptyTensor) {
  const auto graph =
      scripted("(x: f32[N,2,W]):\n return ConvTranspose1D(x, random([2,2,2]), padding=[1,1])");
  LowerReport report;
  EXPECT_OK(
      lower(*graph, {Target("chip").accept<Conv1D>()}, lower_options(/*checks=*/true), &report));
  EXPECT_EQ(tally_of(report.passes, "conv-transpose-as-conv").checked, 1);
}

TEST(Legalizer, LeavesOutTheRulesThatAreSkippedOrNotExact) {
  const auto graph = scripted("(x: f32[2]):\n return ReLU(x)");
  const Target chip = Target("chip").accept<Max, Clip>();
  LowerOptions options = lower_options();
  options.passes.skipped = {"relu-as-max"};
  EXPECT_THAT(lower(*graph, {chip}, options), HasOps({"Clip"}));
  options.passes.exact = true;
  EXPECT_THAT(lower(*graph, {chip}, options), FailsWith("1 op cannot be lowered"));
}

// Its two operands' sum, or 0 if that is less.
struct AddReLU : OpOf<AddReLU> {
  static constexpr char kName[] = "test.AddReLU";
  static constexpr char kOperands[] = "a, b";
  static constexpr Traits kTraits = kPure | kElementwise;
  static absl::StatusOr<Type> infer(const TypeContext& context) { return context.type(0); }
  static std::vector<Value*> expand(Builder& builder, Operands operands) {
    return {builder.apply<ReLU>({builder.apply<Add>(operands)})};
  }
};

Rule add_relu_rule() {
  return Rule::of("add-relu", Contract::kExact, [](const ReLU* op, Rewriter& rewriter) {
    const auto* add = rewriter.producer<Add>(op->operand(0));
    return add &&
           rewriter.replace_with(rewriter.apply<AddReLU>({add->operand(0), add->operand(1)}));
  });
}

TEST(Legalizer, FusesWhatIsRefusedApartAndWhatLoweringBringsTogether) {
  Target chip("chip");
  chip.accept<AddReLU>().add_fusion(add_relu_rule());
  EXPECT_THAT(lower(*scripted("(x: f32[2]):\n return ReLU(x + x)"), {chip}, lower_options()),
              HasOps({"test.AddReLU"}));
  chip.accept<MatMul, Add, Max>();
  EXPECT_THAT(lower(*scripted("(x: f32[1,2]):\n return ReLU(Gemm(x, random([2,2]), random([2])))"),
                    {chip}, lower_options()),
              HasOps({"MatMul", "test.AddReLU"}));
}

TEST(Legalizer, MovesWorkToABetterTargetThoughAWorseOneMustShuffleIt) {
  Target chip("chip");
  chip.accept<ChannelsLast<Conv2D>>({limit::max_padding(0)}).prefer_channels_last();
  Target host("host");
  host.accept_kinds([](const OpKind& /*kind*/) { return true; });
  const auto graph = scripted(
      "(x: f32[2,2,2,2]):\n return Flatten(Softplus(Conv2D(x, random([2,2,3,3]), padding=1))) @ "
      "random([8,3])");
  const auto lowered = lower(*graph, {chip, host}, lower_options());
  EXPECT_THAT(lowered, HasOps({"Transpose", "Pad", "ChannelsLastConv2D", "Softplus", "Reshape",
                               "ChannelsLastConv2D", "Reshape"}));
  EXPECT_THAT(lowered, HasSameResultsAs(*graph, *reference_backend()));
}

TEST(Rewriter, CopiesABlockWithArgumentsAndADefinition) {
  const auto graph = parsed(R"(graph g(%x: f32[2]) {
    %one = Constant(value=i64[]{1})
    %y = Loop(%one, _, %x) block(%i: i64[], %c: bool[], %a: f32[2]) {
      %0 = Mish(%a)
      return %c, %0
    }
    return %y
  })");
  const Rule once = Rule::of("once", Contract::kExact, [](const Loop* op, Rewriter& rewriter) {
    const Value* go = rewriter.constant(Tensor::scalar(true));
    return rewriter.replace_with(
        rewriter.copy_block(op->block(0), {op->operand(0), go, op->operand(2)})[1]);
  });
  const Rule define =
      Rule::of("define", Contract::kRounding, [](const Mish* op, Rewriter& rewriter) {
        EXPECT_EQ(reshape_to(rewriter, op->operand(0), {2}), op->operand(0));
        return rewriter.replace_with(rewriter.copy_definition(op));
      });
  PassContext context;
  ASSERT_OK(apply_rules(*graph, {once, define}, context));
  EXPECT_THAT(graph, HasOps({"Softplus", "Tanh", "Mul"}));
  const Dim n = Dim::symbol("N");
  EXPECT_EQ(reshape_operand_for(Type(DType::kF32, {n, 6}), {n, 2, 3}),
            (std::vector<int64_t>{0, 2, 3}));
  EXPECT_EQ(reshape_operand_for(Type(DType::kF32, {n, n}), {2, n, n}), std::nullopt);
  EXPECT_EQ(OpSummary::of(last_op(*graph)).kind, "Mul");
}

TEST(OnnxTarget, RefusesByOperatorAttributeAndElementType) {
  const auto check = [](int64_t opset, absl::string_view source) {
    return onnx_target(opset)->check(last_op(*scripted(source)));
  };
  EXPECT_THAT(check(13, "(x: f32[2]):\n return Gelu(x)"), FailsWith("no such op"));
  EXPECT_THAT(check(14, "(x: f32[N]):\n return Shape(x, start=1)"), FailsWith("needs opset 15"));
  EXPECT_THAT(check(13, "(x: u8[2]):\n return x + x"), FailsWith("Add on u8 needs opset 14"));
  EXPECT_THAT(check(21, "(x: bf16[2]):\n return Sin(x)"), FailsWith("Sin on bf16 needs opset 22"));
  EXPECT_OK(check(22, "(x: bf16[2]):\n return Sin(x)"));
  EXPECT_THAT(check(17, "(x: f32[N]):\n return Split(x, num_outputs=2)"),
              FailsWith("needs opset 18"));
  EXPECT_OK(check(17, "(x: f32[5]):\n return Split(x, num_outputs=2)"));
  EXPECT_THAT(check(11, "(x: f32[2], n: i64[2]):\n return Pow(x, n)"), FailsWith("needs opset 12"));
  EXPECT_THAT(check(7, "(x: f32[2]):\n return Min(x, 0.0)"), FailsWith("needs opset 8"));
  EXPECT_THAT(check(10, "(x: f32[2]):\n return Clip(x, 1.0, 0.0)"), FailsWith("needs opset 11"));
  EXPECT_THAT(onnx_target(6), FailsWith("expected 7 to 29"));
}

TEST(OnnxTarget, WhatIsLoweredToItIsSavedInIt) {
  const auto graph =
      scripted("(x: f32[N,4]):\n return Trilu(LayerNorm(HardSwish(x), random([4])))");
  ASSERT_OK_AND_ASSIGN(const auto lowered, lower(*graph, {*onnx_target(13)}, lower_options()));
  ASSERT_OK_AND_ASSIGN(const std::string bytes, serialize_onnx(*lowered));
  ASSERT_OK_AND_ASSIGN(const auto read, parse_onnx(bytes)->freeze("forward"));
  EXPECT_EQ(onnx_opset(*read), 13);
  EXPECT_THAT(read, HasSameResultsAs(*graph, *reference_backend()));

  Target chip("chip");
  chip.add_finalizer([](Graph& finished) { return error("no room for ", finished.name()); });
  EXPECT_THAT(chip.finalize(*graph), FailsWith("no room for f"));
}

}  // namespace
}  // namespace coco::test
