// Holds the tables of docs/onnx-operators.md to the importer. Their notes are not checked.
#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "coco/core/internal/file.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/onnx/import.h"
#include "coco/ir/onnx/internal/operators/operator_table.h"
#include "coco/ir/ops/builtin_ops.h"
#include "coco/test/support/golden.h"
#include "coco/test/support/status.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "protos.h"

namespace coco::test {
namespace {

using internal::onnx::kNewestOpset;
using internal::onnx::kOldestOpset;

struct OperatorSupport {
  std::set<int> opsets;
  std::set<std::string> kinds;
};
using SupportByOperator = std::map<std::string, OperatorSupport>;

// The importer's table cannot be listed, so this asks it about every kind of op.
void add_tabled_operators(int opset, SupportByOperator& support) {
  const OpSet ops = builtin_ops();
  for (const OpKind* kind : ops.kinds()) {
    const internal::onnx::Operator* row = internal::onnx::operator_for(kind->short_name(), opset);
    if (!row) continue;
    OperatorSupport& found = support[std::string(row->op_type)];
    found.opsets.insert(opset);
    found.kinds.emplace(kind->short_name());
    if (!row->extras.empty() && !row->has_window()) found.kinds.emplace(row->extras);
  }
}

// The importer has code of its own for these, so this imports a node of each.
void add_untabled_operators(int opset, SupportByOperator& support) {
  const Bytes branch = output("x", "?");
  const Bytes loop_body = input("i", "i64[]") + input("go", "bool[]") + input("v", "f32[2]") +
                          output("go", "?") + output("v", "?");
  const Bytes scan_body = input("v", "f32[]") + output("v", "?");
  const std::pair<std::string, Bytes> nodes[] = {
      {"Constant", node("y = Constant", real("value_float", 1))},
      {"If", node("y = If c", subgraph("then_branch", branch) + subgraph("else_branch", branch))},
      {"Loop", node("y = Loop _ c x", subgraph("body", loop_body))},
      {"Scan", node("y = Scan x", subgraph("body", scan_body) + integer("num_scan_inputs", 1))}};
  for (const auto& [op_type, bytes] : nodes) {
    const absl::StatusOr<Module> module = parse_onnx(
        model(bytes + input("c", "bool[]") + input("x", "f32[2]") + output("y", "?"), opset));
    ASSERT_OK(module);
    const auto graph = module->freeze("forward");
    ASSERT_OK(graph);
    const Op* op = (*graph)->body()->output(0)->producer();
    if (isa<Opaque>(op)) continue;
    support[op_type].opsets.insert(opset);
    support[op_type].kinds.emplace(op->kind().short_name());
  }
}

SupportByOperator supported_operators() {
  SupportByOperator support;
  for (int opset = kOldestOpset; opset <= kNewestOpset; ++opset) {
    add_tabled_operators(opset, support);
    add_untabled_operators(opset, support);
  }
  return support;
}

// The cells of each row under that heading, if the row starts with code.
std::vector<std::vector<std::string>> page_rows(absl::string_view heading) {
  const absl::StatusOr<std::string> page =
      internal::read_file(source_path("docs/onnx-operators.md"));
  EXPECT_OK(page);
  const std::string contents = page.value_or("");
  std::vector<std::vector<std::string>> rows;
  bool is_under_heading = false;
  for (const absl::string_view line : absl::StrSplit(contents, '\n')) {
    if (absl::StartsWith(line, "#")) is_under_heading = line == heading;
    if (is_under_heading && absl::StartsWith(line, "| `"))
      rows.push_back(absl::StrSplit(line.substr(2), " | "));
  }
  return rows;
}

std::vector<std::string> rows_only_in(const std::multiset<std::string>& these,
                                      const std::multiset<std::string>& others) {
  std::vector<std::string> rows;
  std::set_difference(these.begin(), these.end(), others.begin(), others.end(),
                      std::back_inserter(rows));
  return rows;
}

TEST(OnnxDocs, TheTableOfSupportedOperatorsIsCurrent) {
  std::multiset<std::string> in_code;
  for (const auto& [op_type, support] : supported_operators()) {
    const int last = *support.opsets.rbegin();
    in_code.insert(absl::StrCat("`", op_type, "` | ", *support.opsets.begin(),
                                last == kNewestOpset ? "+" : absl::StrCat(" to ", last), " | `",
                                absl::StrJoin(support.kinds, "`, `"), "`"));
  }
  std::multiset<std::string> on_page;
  for (std::vector<std::string> cells : page_rows("## Supported operators")) {
    cells.resize(3);
    on_page.insert(absl::StrJoin(cells, " | "));
  }
  EXPECT_THAT(rows_only_in(in_code, on_page), testing::IsEmpty()) << "The page lacks these rows.";
  EXPECT_THAT(rows_only_in(on_page, in_code), testing::IsEmpty()) << "These rows are wrong.";
}

TEST(OnnxDocs, TheOtherOperatorsAreNotSupported) {
  const SupportByOperator support = supported_operators();
  const auto rows = page_rows("## Other operators");
  EXPECT_THAT(rows, testing::Not(testing::IsEmpty()));
  for (const std::vector<std::string>& cells : rows) {
    for (const absl::string_view op_type :
         absl::StrSplit(cells[0], absl::ByAnyChar("`, "), absl::SkipEmpty())) {
      bool is_supported = support.count(std::string(op_type)) > 0;
      for (int opset = kOldestOpset; opset <= kNewestOpset; ++opset)
        is_supported |= internal::onnx::operator_named(op_type, opset) != nullptr;
      EXPECT_FALSE(is_supported) << op_type;
    }
  }
}

}  // namespace
}  // namespace coco::test
