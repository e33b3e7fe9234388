#include <set>
#include <string>
#include <utility>

#include "absl/strings/str_split.h"
#include "coco/core/internal/file.h"
#include "coco/ir/ir.h"
#include "coco/ir/script/script.h"
#include "coco/ir/text/parser.h"
#include "same_results.h"

namespace coco {
namespace {

using test::checked;
using test::expect_same_results;
using testing::HasSubstr;

Tally tally_of(const PassReport& report, const std::string& rule) {
  for (const Tally& tally : report.rules) {
    if (tally.name == rule) return tally;
  }
  return {};
}

TEST(RulesTest, EachFiresOnItsCaseAndStaysAwayFromItsNearMiss) {
  CompilationUnit unit;
  ASSERT_OK_AND_ASSIGN(const std::string source, internal::read_file("test/passes/cases.py"));
  ASSERT_OK(define(unit, source, {}, {"cases.py"}));
  const PassManager manager = test::one_pass_for_each_rule();
  const PassOptions options = checked();

  // Script has no If and no infinity: see below.
  std::set<std::string> covered = {"fires fold-if",           "stays fold-if",
                                   "fires fold-if-of-bools",  "stays fold-if-of-bools",
                                   "fires unchosen-infinity", "stays unchosen-infinity"};
  for (const auto& function : unit.functions()) {
    SCOPED_TRACE(function->qualname().str());
    covered.insert(function->doc_string());
    const std::pair<std::string, std::string> words = absl::StrSplit(function->doc_string(), ' ');
    const auto& [verb, rule] = words;
    const std::shared_ptr<const Graph> original = *unit.graph_of(function->name());
    for (const std::string& steps : {rule, std::string("default")}) {
      const std::unique_ptr<Graph> graph = original->clone();
      ASSERT_OK_AND_ASSIGN(const PassReport report, manager.run(*graph, steps, options));
      for (const Mismatch& mismatch : report.mismatches)
        ADD_FAILURE() << mismatch.diagnostic.to_string();
      const int runs = expect_same_results(*original, *graph, *options.backend);
      if (steps != rule) continue;
      const Tally tally = tally_of(report, rule);
      EXPECT_EQ(tally.changes > 0, verb == "fires") << to_string(*graph);
      EXPECT_TRUE(runs > 0 || verb == "stays");
      // Constants that are made from constants do not count as checked. The case of
      // fold-shape-arithmetic has one such fold.
      if (report.passes[0].name == rule && verb == "fires") {
        const size_t folds = rule == "fold-constants"          ? tally.changes
                             : rule == "fold-shape-arithmetic" ? 1
                                                               : 0;
        EXPECT_EQ(tally.checked, tally.changes - folds);
      }
    }
  }
  const PassManager builtin = builtin_passes();
  for (const Pass& pass : builtin.passes()) {
    for (const Rule& rule : pass.rules) {
      EXPECT_EQ(covered.count("fires " + rule.name) + covered.count("stays " + rule.name), 2)
          << rule.name;
    }
  }
}

std::string optimised(absl::string_view text) {
  const auto graph = parse_graph(text);
  if (!graph.ok()) return std::string(graph.status().message());
  const std::unique_ptr<Graph> original = (*graph)->clone();
  const PassOptions options = checked();
  EXPECT_OK(builtin_passes().run(**graph, "default", options));
  EXPECT_GT(expect_same_results(*original, **graph, *options.backend), 0);
  for (Op* op : (*graph)->manager()) op->set_location({});
  return to_string(**graph);
}

TEST(RulesTest, AnIfWithAKnownConditionBecomesItsBranch) {
  EXPECT_EQ(optimised(R"(graph(%x: f32[N,3]) {
    %shape = Shape(%x, start=1)
    %three = Constant(value=i64[1]{3})
    %c = Equal(%shape, %three)
    %y = If(%c) block {
      %a = Neg(%x)
      return %a
    } block {
      return %x
    }
    return y = %y
  })"),
            "graph(%x: f32[N,3]) {\n  %a = Neg(%x) : f32[N,3]\n  return y = %a\n}\n");
}

TEST(RulesTest, TheCastOfAnInfinityIsFoldedOnlyIfNothingReadsIt) {
  const auto choice = [](const char* condition, const char* floats) {
    return optimised(absl::StrCat(
        "graph(%x: i64[2]) {\n%c = Constant(value=bool[2]", condition, ")\n%f = Constant(value=",
        floats, ")\n%i = Cast(%f, to=\"i64\")\n%y = Where(%c, %x, %i)\nreturn %y\n}"));
  };
  EXPECT_THAT(choice("{true, false}", "f32[2]{-inf, 2}"), HasSubstr("i64[2]{0, 2}"));
  EXPECT_THAT(choice("{false, true}", "f32[2]{-inf, 2}"), HasSubstr("Cast("));
  EXPECT_THAT(choice("{true, false}", "f32[1]{nan}"), HasSubstr("Cast("));
}

TEST(RulesTest, AnIfThatOnlyGivesTrueOrFalseIsItsCondition) {
  const auto choice = [](const char* condition, const char* a, const char* b) {
    return optimised(absl::StrCat(
        "graph(%c: ", condition, ") {\n%y = If(%c) block {\n%a = Constant(value=", a,
        ")\nreturn %a\n} block {\n%b = Constant(value=", b, ")\nreturn %b\n}\nreturn %y\n}"));
  };
  EXPECT_THAT(choice("bool[]", "bool[]{true}", "bool[]{false}"), HasSubstr("return %c"));
  EXPECT_THAT(choice("bool[]", "bool[]{false}", "bool[]{true}"), HasSubstr("Not(%c)"));
  EXPECT_THAT(choice("bool[1]", "bool[]{true}", "bool[]{false}"), HasSubstr("If("));
  EXPECT_THAT(choice("bool[]", "i64[]{1}", "i64[]{0}"), HasSubstr("If("));
  EXPECT_THAT(choice("bool[]", "bool[]{true}", "bool[]{true}"), HasSubstr("If("));
}

TEST(RulesTest, NanAndInfinitiesAreFoldedOnlyWhereRuntimesAgree) {
  const std::string text = optimised(R"(graph() {
    %nan = Constant(value=f32[1,3]{1, nan, 3})
    %inf = Constant(value=f32[1]{inf})
    %zero = Constant(value=f32[]{0})
    %a = ArgMax(%nan, axis=1)
    %b = Clip(%inf, %zero)
    %c = Transpose(%nan)
    %d = Neg(%inf)
    return %a, %b, %c, %d
  })");
  EXPECT_THAT(text, testing::AllOf(HasSubstr("ArgMax("), HasSubstr("Clip("),
                                   HasSubstr("f32[3,1]{1.0, nan, 3.0}"), HasSubstr("{-inf}")));
}

TEST(RulesTest, APinnedOpIsNeitherReplacedNorFused) {
  const std::string text = optimised(R"(graph(%x: f32[2,3]) {
    %a = Identity(%x) meta {"coco.pinned": "a probe"}
    %b = Transpose(%a) meta {"coco.pinned": "a probe"}
    %c = Transpose(%b)
    %d = Identity(%c)
    return %d
  })");
  EXPECT_THAT(text, testing::AllOf(HasSubstr("%a = Identity(%x)"), HasSubstr("= Transpose(%b)"),
                                   testing::Not(HasSubstr("Identity(%c)"))));
}

TEST(RulesTest, APinnedSliceIsNoPieceOfASplit) {
  EXPECT_THAT(optimised(R"(graph(%x: f32[4]) {
    %0 = Constant(value=i64[1]{0})
    %2 = Constant(value=i64[1]{2})
    %4 = Constant(value=i64[1]{4})
    %a = Slice(%x, %0, %2)
    %b = Slice(%x, %2, %4) meta {"coco.pinned": "a probe"}
    return %a, %b
  })"),
              testing::Not(HasSubstr("Split")));
}

TEST(RulesTest, BranchesFollowOuterValuesAndShareNothingWithEachOther) {
  EXPECT_EQ(optimised(R"(graph(%c: bool[], %x: f32[3]) {
    %r = ReLU(%x)
    %i = Identity(%r)
    %y = If(%c) block {
      %again = ReLU(%x)
      %a = Exp(%again)
      return %a
    } block {
      %b = Exp(%i)
      return %b
    }
    return y = %y
  })"),
            R"(graph(%c: bool[], %x: f32[3]) {
  %r = ReLU(%x) : f32[3]
  %y = If(%c) : f32[3] block {
    %a = Exp(%r) : f32[3]
    return %a
  } block {
    %b = Exp(%r) : f32[3]
    return %b
  }
  return y = %y
}
)");
}

TEST(RulesTest, ABranchThatIsNeverTakenNeedNotSuitTheTypes) {
  EXPECT_THAT(optimised(R"(graph(%x: f32[6]) {
    %two = Constant(value=f32[2]{4.0, 9.0})
    %sizes = Sqrt(%two)
    %wanted = Cast(%sizes, to="i64")
    %m = Reshape(%x, %wanted)
    %width = Shape(%m, start=1)
    %one = Constant(value=i64[1]{1})
    %c = Equal(%width, %one)
    %y = If(%c) block {
      %a = Squeeze(%m, %one)
      return %a
    } block {
      return %m
    }
    return %y
  })"),
              testing::AllOf(HasSubstr("f32[2,3]"), testing::Not(HasSubstr("If("))));
}

TEST(RulesTest, LongRunsOfProgressAreNotTakenForCycles) {
  std::string source = "def f(x: f32[2,2]):\n c = tensor([True])\n y = x\n";
  for (int i = 0; i < 200; ++i)
    source +=
        " c = Not(Where(c, c, Cast(ReduceMax(x, [0, 1], keepdims=False), to=bool)))\n c = Not(c)\n "
        "y = Transpose(y)\n";
  CompilationUnit unit;
  ASSERT_OK(define(unit, source + " return c, Gemm(y, x)"));
  const std::unique_ptr<Graph> graph = (*unit.graph_of("f"))->clone();
  ASSERT_OK(builtin_passes().run(*graph, "default", {checked().backend}));
  EXPECT_EQ(graph->manager().size(), 2);
}

TEST(RulesTest, EmptyResultsDoNotCountAsAgreement) {
  CompilationUnit unit;
  ASSERT_OK(
      define(unit, "def f(x: f32[N,M]): return Slice(Slice(x, [500], [600], [0]), [0], [1], [1])"));
  const std::unique_ptr<Graph> graph = (*unit.graph_of("f"))->clone();
  ASSERT_OK_AND_ASSIGN(const PassReport report, builtin_passes().run(*graph, "chains", checked()));
  EXPECT_EQ(report.passes[0].changes, 1);
  EXPECT_EQ(report.passes[0].checked, 0);
}

TEST(RulesTest, AnInputWithADefaultIsNotFolded) {
  EXPECT_THAT(optimised("graph(%w: f32[1] = f32[1]{4.0}) {\n%y = Sqrt(%w)\nreturn %y\n}"),
              HasSubstr("Sqrt(%w)"));
}

// The graph of the script's function `f`, after `steps`.
std::unique_ptr<Graph> after(const std::string& source, absl::string_view steps,
                             const PassOptions& options) {
  CompilationUnit unit;
  EXPECT_OK(define(unit, source));
  const auto original = unit.graph_of("f");
  std::unique_ptr<Graph> graph = original.ok() ? (*original)->clone() : std::make_unique<Graph>();
  EXPECT_OK(builtin_passes().run(*graph, steps, options));
  return graph;
}

template <class T>
int count_ops(const Graph& graph) {
  int count = 0;
  walk(graph.body(), [&](const Op* op) { count += isa<T>(op) ? 1 : 0; });
  return count;
}

TEST(RulesTest, HeavyOpsAreFoldedUpToTheLimitOnSteps) {
  const std::pair<const char*, int64_t> cases[] = {
      {"MatMul(full([5, 2, 3], 1.0), full([3, 4], 1.0))", 5 * 2 * 4 * 3},
      {"Gemm(full([3, 2], 1.0), full([3, 4], 1.0), trans_a=True)", 2 * 4 * 3},
      {"Conv1D(full([1, 2, 6], 1.0), full([5, 2, 3], 1.0))", 5 * 4 * 2 * 3},
      {"ConvTranspose1D(full([1, 2, 6], 1.0), full([2, 5, 3], 1.0))", 2 * 6 * 5 * 3},
      {"Einsum(full([5], 1.0), full([7], 1.0), equation='i,j->')", 2 * 5 * 7},
      {"MaxPool2D(full([1, 1, 4, 4], 1.0), window=[2, 3])", 3 * 2 * 2 * 3},
      {"LRN(full([1, 6, 2, 2], 1.0), size=5)", 24 * 5},
      {"Sum(full([4], 1.0), full([4], 2.0), full([4], 3.0))", 4 * 2},
  };
  for (const auto& [expression, steps] : cases) {
    for (const int64_t limit : {steps - 1, steps}) {
      PassOptions options{checked().backend};
      options.max_fold_steps = limit;
      const auto graph = after(absl::StrCat("def f(): return ", expression), "fold", options);
      EXPECT_EQ(constant_of(graph->output(0)) != nullptr, limit == steps) << expression;
    }
  }
}

TEST(RulesTest, ByDefaultATinyModelCannotMakeFoldingEndless) {
  const auto graph = after(R"(def f():
    v = ConstantOfShape([30000])
    return Einsum(v, v, v, v, equation='i,j,k,l->'))",
                           "default", {checked().backend});
  EXPECT_EQ(count_ops<ConstantOfShape>(*graph), 0);
  EXPECT_EQ(count_ops<Einsum>(*graph), 1);
}

TEST(RulesTest, ARunMaySpend64TimesTheLimitsOfOneFold) {
  std::string products = "def f(x: f32[]):\n";
  std::string fills = "def f(x: f32[100]):\n one = tensor([1.0])\n size = tensor([100])\n";
  for (int i = 0; i < 70; ++i) {
    absl::StrAppend(&products, " x = Max(x, MatMul(full([9], 1.0), full([9], ", i, ".0)))\n");
    absl::StrAppend(&fills, " x = Max(x, ConstantOfShape(size, value=tensor([", i, ".0])))\n");
  }
  PassOptions options{checked().backend};
  options.max_fold_steps = 9;
  options.max_fold_growth = 400;
  EXPECT_EQ(count_ops<MatMul>(*after(products + " return x", "default", options)), 6);
  EXPECT_EQ(count_ops<ConstantOfShape>(*after(fills + " return x", "default", options)), 6);
}

TEST(RulesTest, FusingCopiesASharedWeightOnlyWithinTheBudget) {
  std::string shared = "def f(x: f32[1,8,3]):\n w = random([8, 8, 1])\n";
  std::string apart = "def f(x: f32[1,8,3]):\n";
  for (int i = 2; i < 12; ++i) {
    absl::StrAppend(&shared, " x = Tanh(Conv1D(x, w) * ", i, ")\n");
    absl::StrAppend(&apart, " x = Tanh(Conv1D(x, random([8, 8, 1]), random([8])) * ", i, ")\n");
  }
  PassOptions options{checked().backend};
  // Each fusion adds 64 weights and a bias of 8, and drops a scalar.
  options.max_weight_growth = int64_t{3} * (64 + 8 - 1) * 4;
  EXPECT_EQ(count_ops<Mul>(*after(shared + " return x", "fuse", options)), 7);
  options.max_weight_growth = 0;
  EXPECT_EQ(count_ops<Mul>(*after(apart + " return x", "fuse", options)), 0);
}

TEST(RulesTest, AUsersRuleSpendsTheBudgetForWeightsOnlyIfItFires) {
  ASSERT_OK_AND_ASSIGN(const auto graph, parse_graph(R"(graph(%x: f32[2]) {
    %a = Neg(%x)
    %b = Identity(%a)
    %c = Identity(%b)
    %d = Identity(%c)
    return %d
  })"));
  const auto costly = [](const Op* op, Rewriter& rewriter) {
    return rewriter.may_add_weights(40) && isa<Identity>(op) &&
           rewriter.replace_with(op->operand(0));
  };
  PassOptions options;
  options.max_weight_growth = 100;
  PassContext context(options);
  ASSERT_OK(apply_rules(*graph, {Rule::of_any<Neg, Identity>("costly", Contract::kExact, costly)},
                        context));
  EXPECT_EQ(count_ops<Identity>(*graph), 1);
  EXPECT_EQ(context.report().weight_growth, 80);
}

TEST(RulesTest, TakingEachOfManyPiecesMakesNoWideSplits) {
  std::string source = "def f(x: f32[2000]):\n s = SplitToSequence(x)\n y = SequenceAt(s, 0)\n";
  for (int i = 1; i < 50; ++i) absl::StrAppend(&source, " y = y + SequenceAt(s, ", i, ")\n");
  const auto graph = after(source + " return y", "fold", {checked().backend});
  EXPECT_EQ(count_ops<Split>(*graph) + count_ops<SplitToSequence>(*graph), 0);
  EXPECT_EQ(count_ops<Slice>(*graph), 50);
}

TEST(RulesTest, EqualSequencesAreMergedButNotIntoABlock) {
  // Before opset 14, ONNX has no way for a block to give an outer sequence as its output.
  ASSERT_OK_AND_ASSIGN(const auto graph, parse_graph(R"(graph(%c: bool[], %x: f32[4]) {
    %a = SplitToSequence(%x)
    %b = SplitToSequence(%x)
    %y = If(%c) block {
      %inner = SplitToSequence(%x)
      return %inner
    } block {
      %other = SequenceConstruct(%x)
      return %other
    }
    return %a, %b, %y
  })"));
  ASSERT_OK(builtin_passes().run(*graph, "cse"));
  EXPECT_EQ(graph->output(0), graph->output(1));
  const Block* then_block = graph->output(2)->producer()->block(If::kThen);
  EXPECT_EQ(then_block->output(0)->producer()->parent(), then_block);
}

TEST(RulesTest, AWideConcatIsNotRevisitedForEachOperand) {
  constexpr int kWidth = 200;
  Graph graph;
  Builder builder(graph);
  Value* x = graph.add_input("x", Type(DType::kF32, {1}));
  std::vector<Value*> parts(kWidth);
  for (Value*& part : parts) part = builder.apply<Identity>({builder.apply<Neg>({x})});
  graph.add_output("y", builder.apply<Concat>(parts));
  int visits = 0;
  const auto drop = [](const Op* op, Rewriter& rewriter) {
    return rewriter.replace_with(op->operand(0));
  };
  const auto count = [&](const Op* /*op*/, Rewriter& /*rewriter*/) {
    ++visits;
    return false;
  };
  const std::vector<Rule> rules = {{"drop", Contract::kExact, {&kind_of<Identity>()}, drop},
                                   {"count", Contract::kExact, {&kind_of<Concat>()}, count}};
  PassContext context;
  ASSERT_OK(apply_rules(graph, rules, context));
  EXPECT_EQ(count_ops<Identity>(graph), 0);
  EXPECT_EQ(visits, 2);  // Once in each sweep.
}

TEST(RulesTest, InputsThatAStatedTypeRulesOutRaiseNoAlarm) {
  ASSERT_OK_AND_ASSIGN(const auto graph, parse_graph(R"(graph(%x: f32[1,6], %s: i64[2]) {
    %y = Expand(%x, %s) : f32[1,6]
    %z = Tile(%y, %s) : f32[1,6]
    return %z
  })"));
  ASSERT_OK_AND_ASSIGN(const PassReport report, builtin_passes().run(*graph, "no-ops", checked()));
  EXPECT_EQ(count_ops<Tile>(*graph), 0);
  EXPECT_TRUE(report.mismatches.empty());
}

TEST(RulesTest, TheCheckerGivesUnknownDimensionsDifferentSizes) {
  // Each is wrong unless two unknown sizes happen to be equal.
  const std::pair<const char*, const char*> cases[] = {
      {"%x: f32[?,?]", "%t = Transpose(%x)\n%y = Shape(%t)"},
      {"%x: f32[?], %t: f32[?]", "%y = Shape(%t)"}};
  for (const auto& [inputs, body] : cases) {
    ASSERT_OK_AND_ASSIGN(const auto parsed, parse_graph(absl::StrCat("graph(", inputs, ") {\n",
                                                                     body, "\nreturn %y }")));
    const Value* x = parsed->input(0);
    const auto measure_x = [x](const Op* op, Rewriter& rewriter) {
      rewriter.producer<Transpose>(op->operand(0));
      return op->operand(0) != x && rewriter.replace_with(rewriter.apply<ShapeOf>({x}));
    };
    PassContext context(checked());
    ASSERT_OK(apply_rules(
        *parsed, {Rule{"wrong", Contract::kExact, {&kind_of<ShapeOf>()}, measure_x}}, context));
    EXPECT_EQ(context.report().mismatches.size(), 1) << body;
  }
}

TEST(RulesTest, ThePassesServeAsAUnitsHook) {
  const PassOptions options = checked();
  CompilationUnit unit({options.backend, builtin_passes().hook("default", options)});
  ASSERT_OK(
      define(unit, "def f(x: f32[2]): return g(x) + 0\ndef g(x: f32[2]): return ReLU(ReLU(x))"));
  auto& function = static_cast<GraphFunction&>(*unit.find_function("f"));
  ASSERT_OK_AND_ASSIGN(const auto code, function.code());
  ASSERT_EQ(code->body().instructions.size(), 1);
  EXPECT_EQ(function({Tensor::of<float>({2}, {-1, 2})})->to_tensor(),
            Tensor::of<float>({2}, {0, 2}));
  EXPECT_EQ((*function.graph())->manager().size(), 3);
}

}  // namespace
}  // namespace coco
