// Each rule alone, on its cases in cases.py, beside the graph that it leaves. To write those anew:
//
//   tools/bazelw run //test:passes_test -- --update
#include "coco/test/support/golden.h"

#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "coco/core/internal/file.h"
#include "coco/ir/ir.h"
#include "coco/ir/script/script.h"
#include "coco/test/support/parsed.h"
#include "same_results.h"

namespace coco::test {
namespace {

// Script has no control flow, Call or infinity, so these rules have their cases here.
const std::map<std::string, const char*> kWrittenAsGraphs = {
    {"fold-if", R"(graph decided(%x: f32[2]) {
      %c = Constant(value=bool[]{true})
      %y = If(%c) block {
        %0 = ReLU(%x)
        return %0
      } block {
        return %x
      }
      return %y
    })"},
    {"fold-if-of-bools", R"(graph negated(%c: bool[]) {
      %y = If(%c) block {
        %0 = Constant(value=bool[]{false})
        return %0
      } block {
        %1 = Constant(value=bool[]{true})
        return %1
      }
      return %y
    })"},
    {"unchosen-infinity", R"(graph buckets(%x: i64[2]) {
      %c = Constant(value=bool[2]{true, false})
      %logs = Constant(value=f32[2]{-inf, 2})
      %whole = Cast(%logs, to="i64")
      %eight = Constant(value=i64[]{8})
      %sum = Add(%eight, %whole)
      %y = Where(%c, %x, %sum)
      return %y
    })"},
    {"inline-function", R"(graph caller(%x: f32[4]) {
      %y = Call(%x, callee="idle_cast", inputs=[f32[4]], outputs=[f32[4]])
      return %y
    })"},
};

std::vector<std::string> rule_names() {
  std::vector<std::string> names;
  const PassManager manager = builtin_passes();
  for (const Pass& pass : manager.passes()) {
    for (const Rule& rule : pass.rules) names.push_back(rule.name);
  }
  for (const auto& by_hand : kPassesByHand) names.push_back(by_hand.first);
  return names;
}

class RuleGolden : public testing::TestWithParam<std::string> {};

TEST_P(RuleGolden, LeavesItsAfter) {
  const std::string& rule = GetParam();
  CompilationUnit unit;
  ASSERT_OK(define(unit, *internal::read_file("test/passes/cases.py")));
  std::vector<std::unique_ptr<Graph>> graphs;
  for (const auto& function : unit.functions()) {
    if (function->doc_string() == "fires " + rule)
      graphs.push_back((*unit.graph_of(function->name()))->clone());
  }
  if (kWrittenAsGraphs.count(rule) > 0) graphs.push_back(parsed(kWrittenAsGraphs.at(rule)));
  ASSERT_FALSE(graphs.empty());

  PassOptions options = checked();
  options.symbols = &unit;
  std::string text;
  for (const std::unique_ptr<Graph>& graph : graphs) {
    const std::string before = bare_text(*graph);
    ASSERT_OK(one_pass_for_each_rule().run(*graph, rule, options));
    EXPECT_NE(bare_text(*graph), before);
    absl::StrAppend(&text, text.empty() ? "" : "\n", "# Before\n", before, "# After\n",
                    bare_text(*graph));
  }
  expect_golden(absl::StrCat("test/passes/golden/", rule, ".txt"), text);
}

INSTANTIATE_TEST_SUITE_P(Rules, RuleGolden, testing::ValuesIn(rule_names()), [](const auto& info) {
  return absl::StrReplaceAll(info.param, {{"-", "_"}});
});

}  // namespace
}  // namespace coco::test
