// Each general lowering, on the cases of cases/rules.py, with its result in cases/rules.txt.
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "coco/core/internal/file.h"
#include "coco/ir/lower/internal/legalizer/rule_table.h"
#include "coco/ir/onnx/target.h"
#include "coco/test/support/golden.h"
#include "support.h"

namespace coco::test {
namespace {

OpLimit limit_named(const std::string& name) {
  const std::map<std::string, OpLimit> limits = {
      {"unpadded", limit::max_padding(0)},
      {"undilated", limit::max_dilation(1)},
      {"no_broadcast", limit::no_broadcast()},
      {"rank4", limit::max_rank(4)},
      {"f32", limit::dtypes({DType::kF32})},
      {"onnx13", [onnx = *onnx_target(13)](const Op* op) { return onnx.check(op); }},
  };
  if (const auto found = limits.find(name); found != limits.end()) return found->second;
  const std::pair<std::string, std::string> sides = absl::StrSplit(name, '=');
  if (int64_t number = 0; absl::SimpleAtoi(sides.second, &number))
    return limit::attribute(sides.first, number);
  if (bool flag = false; absl::SimpleAtob(sides.second, &flag))
    return limit::attribute(sides.first, flag);
  return limit::attribute(sides.first, sides.second);
}

// From "Conv2D/unpadded Pad".
Target target_of(absl::string_view description) {
  const OpSet ops = builtin_ops();
  Target target("chip");
  for (const absl::string_view entry : absl::StrSplit(description, ' ')) {
    const std::vector<std::string> parts = absl::StrSplit(entry, '/');
    std::vector<OpLimit> limits;
    for (size_t i = 1; i < parts.size(); ++i) limits.push_back(limit_named(parts[i]));
    target.accept(*ops.find(parts[0]), limits);
  }
  return target;
}

// A Loop, which script cannot write.
constexpr char kLoop[] = R"(graph loop(%x: f32[2]) {
  %n = Constant(value=i64[]{2})
  %go = Constant(value=bool[]{true})
  %y, %all = Loop(%n, %go, %x) block(%i: i64[], %c: bool[], %a: f32[2]) {
    %step = Cast(%i, to="f32")
    %0 = Add(%a, %step)
    %1 = Mul(%0, %x)
    return %c, %1, %0
  }
  return %y, %all
})";

struct RuleCase {
  std::string rule;
  std::string target;
  std::shared_ptr<const Graph> graph;
};

std::vector<RuleCase> rule_cases() {
  CompilationUnit unit;
  const absl::Status status = define(unit, *internal::read_file("test/lower/cases/rules.py"));
  COCO_CHECK(status.ok(), "rule_cases", status.message());
  std::vector<RuleCase> cases;
  for (const auto& function : unit.functions()) {
    const std::pair<std::string, std::string> sides =
        absl::StrSplit(function->doc_string(), " to ");
    cases.push_back({sides.first, sides.second, *unit.graph_of(function->name())});
  }
  cases.push_back({"unroll-loop", "Add Mul Unsqueeze Concat", parsed(kLoop)});
  return cases;
}

TEST(Lowerings, EachIsTakenCheckedAndLeavesItsAfter) {
  std::string text;
  for (const auto& [rule, description, graph] : rule_cases()) {
    SCOPED_TRACE(graph->name());
    const Target target = target_of(description);
    LowerReport report;
    const auto lowered = lower(*graph, {target}, lower_options(/*checks=*/true), &report);
    EXPECT_OK(lowered);
    if (!lowered.ok()) continue;
    EXPECT_TRUE(accepts_all({target}, **lowered));
    EXPECT_GT(tally_of(report.passes, rule).checked, 0) << bare_text(**lowered);
    for (const Mismatch& mismatch : report.passes.mismatches)
      ADD_FAILURE() << mismatch.diagnostic.to_string();
    EXPECT_EQ(report.passes.warnings.size(), report.passes.integer_step_changes > 0 ? 1 : 0);
    EXPECT_THAT(*lowered, HasSameResultsAs(*graph, *reference_backend()));
    absl::StrAppend(&text, text.empty() ? "" : "\n", "# ", rule, " to ", description, "\n",
                    bare_text(**lowered));
  }
  expect_golden("test/lower/cases/rules.txt", text);
}

// Each would cancel or overflow if it were computed step by step in its own type.
TEST(Lowerings, KeepTheirDigitsAtTheEndsOfARange) {
  const std::pair<const char*, const char*> cases[] = {
      {"Tanh(h * 0.01)", "Sigmoid"},
      {"Sigmoid(h - 9)", "Tanh"},
      {"Sigmoid(h - 12)", "Exp Reciprocal"},
      {"Elu(-Abs(h) * 0.01)", "Abs Min Max Exp"},
      {"Log(Softplus(x - 20))", "Abs Exp Log Max"},
      {"Mean(h + 40000, h + 40000)", "Abs"},
      {"Gemm(h + 200, h + 200, alpha=0.01)", "MatMul"},
      {"BatchNorm(h * 0.1 + 50, [1.0, 1.0], [0.0, 0.0], [50.0, 50.0], [0.01, 0.01])", "Abs"}};
  for (const auto& [expression, ops] : cases) {
    const auto graph = scripted(absl::StrCat("(x: f32[2,2], h: f16[2,2]):\n return ", expression));
    const Target target = target_of(absl::StrCat("Cast Mul Add Sub Neg ", ops));
    EXPECT_THAT(lower(*graph, {target}, lower_options()),
                HasSameResultsAs(*graph, *reference_backend()))
        << expression;
  }
}

TEST(Lowerings, MergeNoAxisThatAnOpNames) {
  EXPECT_THAT(lower(*scripted("(x: f32[N,2,3,4,5]):\n"
                              " return Resize(x, None, None, [2,6,8,10], axes=[1,2,3,4])"),
                    {target_of("Resize/rank4 Reshape")}, lower_options()),
              FailsWith("no two of its axes can be merged"));
}

TEST(Lowerings, EachHasACase) {
  std::set<std::string> covered;
  for (const RuleCase& each : rule_cases()) covered.insert(each.rule);
  for (const Rule& rule : lowering::reducing_rules()) covered.insert(rule.name);
  lowering::UnrollBudget budget(0);
  const lowering::RuleTable table(Target("chip"), budget);
  for (const Rule& rule : table.all()) EXPECT_EQ(covered.count(rule.name), 1) << rule.name;
}

}  // namespace
}  // namespace coco::test
