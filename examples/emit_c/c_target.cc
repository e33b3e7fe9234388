#include "c_target.h"

#include <algorithm>
#include <cstdint>
#include <limits>

#include "coco/ir/graph/interfaces.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/ir.h"
#include "coco/ir/lower/integer_rules.h"
#include "coco/ir/lower/linear_rules.h"
#include "coco/ir/lower/lookup_table.h"
#include "coco/ir/lower/loop_nest.h"
#include "coco/ir/tflite/target.h"
#include "formulas.h"
#include "kinds.h"

namespace emit_c {
namespace {

using coco::DType;
using coco::Integer;
using coco::Op;
namespace limit = coco::limit;

constexpr coco::DTypeSet kTypes = {DType::kF32, DType::kI8, DType::kU8};
constexpr int64_t kLargest = std::numeric_limits<int32_t>::max();

absl::Status unless(bool holds, const char* reason) {
  return holds ? absl::OkStatus() : coco::error(reason);
}

// The kernels count in 32 bits, with room for a window to hang over.
absl::Status is_small(const Op* op) {
  const auto fits = [](const coco::Value* x) {
    return !x || coco::always_at_most(x->type().num_elements(), kLargest / 2);
  };
  return unless(std::all_of(op->operands().begin(), op->operands().end(), fits) &&
                    std::all_of(op->results().begin(), op->results().end(), fits),
                "it has a tensor of 2^30 elements or more");
}

absl::Status is_fixed_point(const Op* op) {
  const coco::IntegerScaling scaling = coco::IntegerForm::of(op->any_attributes())->scaling;
  return unless(scaling.rounding == coco::IntegerRounding::kTwice, "its rounding is not twice");
}

absl::Status has_int8_weights(const Op* op) {
  const coco::IntegerScaling scaling = coco::IntegerForm::of(op->any_attributes())->scaling;
  const coco::Type& weight = op->operand(1)->type();
  if (weight.dtype() != DType::kI8 || scaling.other.zero_point != 0 ||
      (op->operand(2) && op->operand(2)->type().dtype() != DType::kI32))
    return coco::error("its weight is not i8 about 0, or its bias is not i32");
  const coco::Dim terms = coco::product(absl::MakeSpan(weight.shape()).subspan(1));
  return unless(coco::always_at_most(terms, kLargest / (255 * 128)),
                "its sums may overflow 32 bits");
}

absl::Status has_short_window(const Op* op) {
  return unless(
      coco::always_at_most(coco::product(coco::SlidingWindow::of(op)->size), kLargest / 512),
      "its sums may overflow 32 bits");
}

absl::Status is_along_last_axis(const Op* op) {
  const auto last = static_cast<int64_t>(op->result()->type().rank()) - 1;
  const auto axis = op->any_attributes().find("axis");
  return unless(axis == -1 || axis == last, "it is not along the last axis");
}

// Weights are better dequantised now, which refusing them brings about.
absl::Status has_one_scale(const Op* op) {
  const coco::Type& scale = op->operand(1)->type();
  return unless(scale.num_elements() == 1 && scale.dtype() == DType::kF32 &&
                    !coco::constant_of(op->operand(0)),
                "it has several scales, one that is not f32, or a constant operand");
}

// A constant has no place in the arena, so an output that is one gets a copy.
absl::Status copy_constant_outputs(coco::Graph& graph) {
  coco::Builder builder(graph);
  for (size_t i = 0; i < graph.num_outputs(); ++i) {
    if (!coco::constant_of(graph.output(i))) continue;
    if (!kTypes.contains(graph.output(i)->type().dtype()))
      return coco::error("output ", i, " is ", graph.output(i)->type().to_string(), ", expected ",
                         kTypes.to_string());
    coco::Value* copy = builder.apply<coco::Identity>({graph.output(i)});
    coco::inherit_metadata(copy, graph.output(i)->metadata());  // Such as its scale.
    graph.body()->set_output(i, copy);
  }
  return builder.status();
}

}  // namespace

coco::Target target_for(const coco::Graph& graph) {
  const coco::OpLimit floats = limit::dtypes({DType::kF32});
  const coco::OpLimit bytes = limit::dtypes({DType::kI8});
  const coco::OpLimit has_formula = [](const Op* op) {
    return unless(coco::table_operand(op) || formula_of(op), "there is no C for it");
  };
  const coco::OpLimit only_copies = [](const Op* op) { return coco::copy_loops(op).status(); };
  const coco::OpLimit knows_axes = [](const Op* op) { return coco::reduction_loops(op).status(); };

  coco::Target c("c");
  c.require(limit::static_shapes())
      .require(limit::dtypes(kTypes))
      .require(is_small)
      .require(limit::max_padding(1 << 15))
      .require(limit::max_stride(1 << 30))
      .require(limit::max_dilation(1 << 30))
      .accept<Conv, AvgPool, coco::Linear>({floats})
      .accept<MaxPool>({limit::dtypes({DType::kF32, DType::kI8})})
      .accept<coco::Softmax>({floats, is_along_last_axis})
      .accept<coco::ReduceMean, coco::ReduceSum>({floats, knows_axes})
      .accept<coco::ReduceMax, coco::ReduceMin>({knows_axes})
      .accept<Integer<Conv>, Integer<coco::Linear>>({bytes, is_fixed_point, has_int8_weights})
      .accept<Integer<AvgPool>, Integer<MaxPool>>({bytes, is_fixed_point, has_short_window})
      .accept<Integer<coco::Softmax>>({bytes, is_fixed_point, is_along_last_axis})
      .accept<Integer<coco::ReduceMean>, Integer<coco::ReduceSum>>(
          {bytes, is_fixed_point, knows_axes})
      .accept<coco::QuantizeLinear, coco::DequantizeLinear>({has_one_scale})
      .accept<coco::Transpose, coco::Concat, coco::Split, coco::Slice, coco::Pad, coco::Expand,
              coco::Tile, coco::Gather, coco::Resize>({only_copies})
      .accept_kinds([](const coco::OpKind& kind) { return kind.has(coco::kPure | coco::kView); })
      .accept_kinds([](const coco::OpKind& kind) { return kind.has(coco::kElementwise); },
                    {has_formula})
      .prefer_channels_last()
      .add_finalizer(copy_constant_outputs);
  coco::add_linear_rules(c);

  // A model that has integer ops already has said how it rounds, and what stays in floats.
  const auto ops = graph.body()->ops();
  if (std::none_of(ops.begin(), ops.end(),
                   [](const Op* op) { return coco::IntegerForm::is_declared_by(op->kind()); }))
    coco::add_integer_rules(c, coco::tflite_rounding);

  coco::MemoryRules rules;
  rules.alignment = sizeof(float);
  return c.set_memory_rules(rules);
}

}  // namespace emit_c
