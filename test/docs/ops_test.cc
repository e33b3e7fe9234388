// docs/ops.md is written from the ops' declarations. To update it:
//     bazel run //test:docs_test -- --update
#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "coco/ir/graph/literal_printer.h"
#include "coco/ir/ops/builtin_ops.h"
#include "gtest/gtest.h"

namespace coco {
namespace {

constexpr char kPath[] = "docs/ops.md";
constexpr char kHead[] = R"(# Ops

These are the built-in ops. Each means what its counterpart in ONNX opset 26 means, and its header
in `ir/ops/` has the details. In C++ an op has the name that it has in text, except that `Shape` is
`coco::ShapeOf`.

An operand with `?` is optional, and one with `...` stands for any number. Attributes are shown with
their defaults. A *composite* op is defined in terms of others, so a backend needs no kernel for it.
Passes never merge or fold an *impure* op. Type inference follows the values of small integer
tensors through an op that does *shape arithmetic*.

The table is generated from the declarations by `bazel run //test:docs_test -- --update`.

| op | operands | attributes | results | notes |
|---|---|---|---|---|
)";

std::string code(absl::string_view text) {
  return text.empty() ? "" : absl::StrCat("`", text, "`");
}

std::string row(const OpKind& kind) {
  std::vector<std::string> attributes;
  for (const auto& [name, value] : AnyAttributes(kind).list()) {
    attributes.push_back(code(absl::StrCat(name, "=", to_string(value))));
  }
  std::vector<std::string> notes;
  if (kind.num_blocks > 0) notes.push_back(internal::count_of(kind.num_blocks, "block"));
  if (kind.is_composite()) notes.emplace_back("composite");
  if (!kind.has(kPure)) notes.emplace_back("impure");
  if (kind.mechanics.integers) notes.emplace_back("shape arithmetic");
  const std::string results =
      kind.num_results == kVariadic ? "any" : absl::StrCat(kind.num_results);
  return absl::StrCat("| ", code(kind.short_name()), " | ", code(kind.operands), " | ",
                      absl::StrJoin(attributes, ", "), " | ", results, " | ",
                      absl::StrJoin(notes, ", "), " |\n");
}

TEST(Docs, TheTableOfOpsIsCurrent) {
  std::string page = kHead;
  const OpSet ops = builtin_ops();
  for (const OpKind* kind : ops.kinds()) page += row(*kind);

  std::string path = kPath;
  const std::vector<std::string> flags = testing::internal::GetArgvs();
  if (std::count(flags.begin(), flags.end(), "--update") > 0) {
    const char* root = std::getenv("BUILD_WORKSPACE_DIRECTORY");  // NOLINT(concurrency-mt-unsafe)
    if (root) path = absl::StrCat(root, "/", kPath);
    std::ofstream(path) << page;
  }
  std::ifstream file(path);
  EXPECT_EQ(std::string(std::istreambuf_iterator<char>(file), {}), page)
      << "To update it: bazel run //test:docs_test -- --update";
}

}  // namespace
}  // namespace coco
