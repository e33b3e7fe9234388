// What convolutions and pools share: their padding, their rank and their layout.
#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "coco/ir/graph/interfaces.h"
#include "coco/ir/lower/internal/lowerings/lowerings.h"
#include "coco/ir/lower/internal/shared/building.h"
#include "coco/ir/ops/builtin_ops.h"
#include "coco/ir/ops/channels_last.h"

namespace coco::lowering {
namespace {

Dim span_of(const SlidingWindow& window, size_t axis) {
  return (window.size[axis] - 1) * window.dilation[axis] + 1;
}

const Dim& length_of(const Value* image, const SlidingWindow& window, size_t axis) {
  return image->type().shape()[axis + (window.channels_last ? 1 : 2)];
}

// From the first window's start to the last one's end.
Dim reach_of(const SlidingWindow& window, size_t axis, const Value* positions) {
  return (length_of(positions, window, axis) - 1) * window.stride[axis] + span_of(window, axis);
}

bool replace_with_changed(const Op* op, Rewriter& rewriter, const NamedAttributes& changes,
                          const Value* input) {
  const absl::StatusOr<AnyAttributes> attributes = op->any_attributes().with(changes);
  if (!attributes.ok()) return rewriter.decline(attributes.status().message());
  std::vector<const Value*> operands = operands_of(op);
  operands[0] = input;
  return replace_with_op(rewriter, *attributes, operands);
}

// explicit-padding:
//        Conv1D(x: [1,1,6], w: [1,1,3], stride=2, auto_pad=same_upper)
//     => Conv1D(x, w, stride=2, padding=[0,1])
bool explicit_padding(const Op* op, Rewriter& rewriter) {
  const std::optional<SlidingWindow> window = SlidingWindow::of(op);
  const AnyAttributes attributes = op->any_attributes();
  if (!window || !window->padding.empty() || !op->kind().is_builtin() || !has_ranks(op, rewriter))
    return false;
  const bool is_upper = attributes.find("auto_pad") == "same_upper";
  const Value* image = window->is_transposed ? op->result() : op->operand(0);
  const Value* positions = window->is_transposed ? op->operand(0) : op->result();
  const size_t rank = window->size.size();
  Integers padding(2 * rank);
  for (size_t axis = 0; axis < rank; ++axis) {
    Dim total = reach_of(*window, axis, positions) - length_of(image, *window, axis);
    if (window->is_transposed) total = total + integers_in(attributes, "output_padding")[axis];
    if (!total.is_static())
      return rewriter.decline("its padding depends on a size that is not fixed");
    if (window->is_transposed && total.value() < 0)
      return rewriter.decline("its result is longer than its windows reach");
    const int64_t amount = std::max<int64_t>(total.value(), 0);
    padding[axis] = is_upper ? amount / 2 : amount - amount / 2;
    padding[rank + axis] = amount - padding[axis];
  }
  NamedAttributes changes = {{"auto_pad", "explicit"}, {"padding", list_of(padding)}};
  if (window->ceil_mode) changes.emplace_back("ceil_mode", false);
  if (window->is_transposed) changes.emplace_back("output_shape", Attribute::List());
  return replace_with_changed(op, rewriter, changes, op->operand(0));
}

// ceil-mode-as-padding:
//        MaxPool1D(x: [1,1,6], window=3, stride=2, ceil_mode=true)
//     => MaxPool1D(x, window=3, stride=2, padding=[0,1])
bool ceil_mode_as_padding(const Op* op, Rewriter& rewriter) {
  const std::optional<SlidingWindow> window = SlidingWindow::of(op);
  if (!window || !window->ceil_mode || window->padding.empty() || !has_ranks(op, rewriter))
    return false;
  const size_t rank = window->size.size();
  Integers padding = window->padding;
  for (size_t axis = 0; axis < rank; ++axis) {
    int64_t& after = padding[rank + axis];
    Dim needed = reach_of(*window, axis, op->result()) - padding[axis] -
                 length_of(op->operand(0), *window, axis);
    // If no window is ever dropped, one less than a stride does for every size.
    if (!needed.is_static() &&
        always_at_most(Dim(after) + window->stride[axis], span_of(*window, axis)))
      needed = after + window->stride[axis] - 1;
    if (!needed.is_static())
      return rewriter.decline("its overhang depends on a size that is not fixed");
    if (needed.value() > after && op->any_attributes().find("divisor") == "padding_included")
      return rewriter.decline("its divisor counts its padding, but not its overhang");
    after = std::max<int64_t>(needed.value(), 0);
  }
  return replace_with_changed(op, rewriter, {{"ceil_mode", false}, {"padding", list_of(padding)}},
                              op->operand(0));
}

// split-padding, for any op whose padding stands for a value:
//        Conv1D(x, w, padding=[1,2])
//     => Conv1D(Pad(x, [0,0,1, 0,0,2]), w)
bool split_padding(const Op* op, Rewriter& rewriter) {
  const std::optional<SlidingWindow> window = SlidingWindow::of(op);
  if (!window || window->padding_attribute.empty() || window->is_transposed) return false;
  const Integers none(window->padding.size());
  if (window->padding == none || !has_ranks(op, rewriter)) return false;
  if (!window->pad_value) return rewriter.decline("its padding stands for no value");
  if (window->ceil_mode) return rewriter.decline("it has ceil_mode");
  const Sizes padding = window->padding;
  const size_t rank = window->size.size();
  const Value* input = padded(rewriter, op->operand(0), window->channels_last ? 1 : 2,
                              padding.first(rank), padding.last(rank), *window->pad_value);
  return replace_with_changed(op, rewriter, {{window->padding_attribute, list_of(none)}}, input);
}

// window-1d-as-2d:
//        Conv1D(x, w, stride=2)
//     => Squeeze(Conv2D(Unsqueeze(x, [2]), Unsqueeze(w, [2]), stride=[1,2]), [2])
template <class Planar>
bool window_1d_as_2d(const Op* op, Rewriter& rewriter) {
  NamedAttributes attributes = op->any_attributes().list();
  for (auto& [name, value] : attributes) {
    const auto* list = value.template get<Attribute::List>();
    if (!list || list->empty()) continue;
    const Attribute idle = name == "padding" || name == "output_padding" ? 0 : 1;
    Attribute::List planar;
    for (const Attribute& entry : *list) planar.insert(planar.end(), {idle, entry});
    value = std::move(planar);
  }
  const Value* height = integers_constant(rewriter, {2});
  std::vector<const Value*> operands = operands_of(op);
  for (size_t i = 0; i < std::min<size_t>(operands.size(), Conv2D::kBias); ++i)
    operands[i] = rewriter.apply<Unsqueeze>({operands[i], height});
  const Op* planar =
      rewriter.create(*AnyAttributes::from_list(kind_of<Planar>(), attributes), operands);
  return rewriter.replace_with(rewriter.apply<Squeeze>({planar->result(), height}));
}

template <template <size_t> class Family>
Rule planar_rule() {
  return Rule::of_any<Family<1>>("window-1d-as-2d", Contract::kRounding,
                                 window_1d_as_2d<Family<2>>);
}

// as-channels-last:
//        MaxPool2D(x)
//     => Transpose(ChannelsLastMaxPool2D(Transpose(x, perm=[0,2,3,1])), perm=[0,3,1,2])
bool as_channels_last(const Op* op, Rewriter& rewriter) {
  if (!has_ranks(op, rewriter)) return false;
  const auto to_last = [](const Value* x) { return Permutation::channels_last(x->type().rank()); };
  std::vector<const Value*> operands = operands_of(op);
  for (const Value*& x : operands) x = x ? transposed(rewriter, x, to_last(x)) : nullptr;
  const Value* y = rewriter.create(*with_channels_last(op->any_attributes()), operands)->result();
  return rewriter.replace_with(transposed(rewriter, y, to_last(op->result()).inverse()));
}

}  // namespace

std::vector<Rule> window_rules() {
  constexpr Contract kRounding = Contract::kRounding;
  const auto has_window = [](const OpKind& kind) {
    return SlidingWindow::is_declared_by(kind) && kind.num_blocks == 0 && kind.has(kPure);
  };
  const auto has_channels = [](const OpKind& kind) {
    return with_channels_last(AnyAttributes(kind)).has_value();
  };
  return {
      Rule::of_kinds("as-channels-last", Contract::kExact, has_channels, as_channels_last),
      Rule::of_kinds("explicit-padding", kRounding, has_window, explicit_padding),
      Rule::of_any<AvgPool1D, AvgPool2D, AvgPool3D, MaxPool1D, MaxPool2D, MaxPool3D, LpPool1D,
                   LpPool2D, LpPool3D>("ceil-mode-as-padding", kRounding, ceil_mode_as_padding),
      Rule::of_kinds("split-padding", kRounding, has_window, split_padding),
      planar_rule<Conv>(),
      planar_rule<ConvTranspose>(),
      planar_rule<AvgPool>(),
      planar_rule<MaxPool>(),
      planar_rule<LpPool>(),
  };
}

}  // namespace coco::lowering
