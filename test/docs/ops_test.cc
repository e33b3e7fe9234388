// docs/ops.md is written from the ops' declarations. To update it:
//     bazel run //test:docs_test -- --update
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "coco/ir/graph/interfaces.h"
#include "coco/ir/graph/literal_printer.h"
#include "coco/ir/ops/builtin_ops.h"
#include "coco/test/support/golden.h"
#include "gtest/gtest.h"

namespace coco {
namespace {

constexpr char kPath[] = "docs/ops.md";
constexpr char kHead[] = R"(# Ops

These are the built-in ops. Each means what its counterpart in ONNX opset 26 means, and its header
in `ir/ops/` has the details. In C++ an op has the name that it has in text, except that `Shape` is
`coco::ShapeOf`, and that `ChannelsLastConv2D` and its [kin](layout.md) are `coco::ChannelsLast<coco::Conv2D>` and so on.
In the same way, `IntegerAdd` is the [integer op](integers.md) `coco::Integer<coco::Add>`. Those, `Linear`, `Rsqrt` and
`SquaredDifference` have no counterpart in ONNX.

An operand with `?` is optional, and one with `...` stands for any number. Attributes are shown with
their defaults. A *composite* op is defined in terms of others, so a backend needs no kernel for it.
Passes never merge or fold an *impure* op. Type inference follows the values of small integer
tensors through an op that does *shape arithmetic*. The other notes are its
[traits and interfaces](traits.md).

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
  if (kind.has_shape_arithmetic()) notes.emplace_back("shape arithmetic");
  if (kind.has(kElementwise)) notes.emplace_back("elementwise");
  if (kind.has(kCommutative)) notes.emplace_back("commutative");
  if (kind.has(kKeepsValues)) notes.emplace_back(kind.has(kView) ? "view" : "keeps values");
  if (SlidingWindow::is_declared_by(kind)) notes.emplace_back("window");
  if (Weights::is_declared_by(kind)) notes.emplace_back("weights");
  if (Work::is_declared_by(kind)) notes.emplace_back("work");
  if (AxisMap::is_declared_by(kind) && !kind.has(kElementwise)) notes.emplace_back("axis map");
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

  test::expect_golden(kPath, page);
}

}  // namespace
}  // namespace coco
