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

This page lists the built-in ops. Each has the semantics of its counterpart in ONNX opset 26, and its header in
`ir/ops/` has the details. `Linear`, `Rsqrt`, `SquaredDifference`, the `ChannelsLast` ops and the `Integer` ops
have no counterpart in ONNX. [ONNX](onnx.md) lists the operators that change their form on import.

Depend on `@coco//:ir`. `"coco/ir/ir.h"` declares the common ops. For the others, also include the op's header
from `coco/ir/ops/`:

- `attention.h`, `recurrent.h`, `scan.h`, `random.h`, `signal.h`, `optional.h`, `selection.h`;
- `detection.h`, `image.h`, `sampling.h`, `determinant.h`, `bit_cast.h`;
- `channels_last.h`, `integer.h`, `qlinear.h` for the `QLinear` and `ConvInteger` ops, and `compound.h` for
  `Linear`, `Rsqrt` and `SquaredDifference`.

## Names in C++

The table gives each op's name in the [text format](text-format.md). The C++ type has the same name, as in
`coco::Conv2D`, with three exceptions:

- `Shape` is `coco::ShapeOf`.
- `ChannelsLastConv2D` is `coco::ChannelsLast<coco::Conv2D>`, and likewise for the other
  [channels-last ops](layout.md).
- `IntegerAdd` is `coco::Integer<coco::Add>`, and likewise for the other [integer ops](integers.md).

## The table

An operand marked `?` is optional, and one marked `...` is variadic. Attributes are shown with their defaults. The
notes mean the following:

- A *composite* op is defined in terms of other ops, so a backend needs no kernel for it.
- An *impure* op may have side effects, so passes never merge or fold it.
- [*Shape arithmetic*](shapes.md#shape-arithmetic) means that type inference tracks the elements of small integer
  tensors through the op.
- The other notes are the op's [traits and interfaces](traits.md).

The table is generated from the ops' declarations by `tools/update_goldens`.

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
