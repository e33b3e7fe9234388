// A Pad, moved into the padding of the op that slides a window over it.
#include <algorithm>
#include <numeric>

#include "coco/ir/graph/interfaces.h"
#include "coco/ir/graph/known_values.h"
#include "coco/ir/graph/shapes.h"
#include "coco/ir/ops/channels_last.h"
#include "coco/ir/ops/integer.h"
#include "coco/ir/ops/movement.h"
#include "coco/ir/ops/pool.h"
#include "coco/ir/passes/internal/builtin_rules.h"
#include "coco/ir/passes/internal/rules/building.h"

namespace coco::builtin {
namespace {

bool is_each(const Integers& values, int64_t wanted) {
  return std::all_of(values.begin(), values.end(), [&](int64_t value) { return value == wanted; });
}

// The op's padding with that of a Pad before it added, if the Pad only puts `pad_value` around the
// spatial axes.
std::optional<Integers> combined_padding(const SlidingWindow& window, const Pad* pad,
                                         double pad_value, Rewriter& rewriter) {
  const auto decline = [&](const char* reason) {
    rewriter.decline(reason);
    return std::nullopt;
  };
  const Value* value = pad->operand(Pad::kValue);
  if (pad->attributes().mode != PadMode::kConstant ||
      !(value ? is_splat_of(value, pad_value) : pad_value == 0)) {
    return decline("the Pad adds other values than the op's own padding stands for");
  }
  if (window.padding_attribute.empty() || window.is_transposed)
    return decline("the op's padding cannot be changed");
  // A last window is dropped if it starts in the op's own padding, but not if it starts in a Pad's.
  if (window.ceil_mode) return decline("the op has ceil_mode");

  Integers padding = window.padding;
  const size_t spatial = padding.size() / 2;
  Integers all_axes(spatial + 2);
  std::iota(all_axes.begin(), all_axes.end(), 0);
  const std::optional<Integers> axes =
      pad->operand(Pad::kAxes) ? as_static(operand_integers(pad, Pad::kAxes)) : all_axes;
  const std::optional<Integers> amounts = as_static(operand_integers(pad, Pad::kPads));
  if (!axes || !amounts || amounts->size() != 2 * axes->size())
    return decline("the amounts are not fixed");
  for (size_t i = 0; i < amounts->size(); ++i) {
    const int64_t amount = (*amounts)[i];
    if (amount == 0) continue;
    const size_t axis = resolve_axis((*axes)[i % axes->size()], spatial + 2).value_or(0);
    const size_t first = window.channels_last ? 1 : 2;
    if (amount < 0 || axis < first || axis >= first + spatial)
      return decline("the Pad crops, or pads the batch or the channels");
    int64_t& total = padding[i / axes->size() * spatial + axis - first];
    if (__builtin_add_overflow(total, amount, &total)) return decline("the padding overflows");
  }
  return padding;
}

bool absorb(const Op* op, const Pad* pad, const SlidingWindow& window, const Integers& padding,
            NamedAttributes changes, Rewriter& rewriter) {
  changes.emplace_back(window.padding_attribute, Attribute::List(padding.begin(), padding.end()));
  const absl::StatusOr<AnyAttributes> attributes = op->any_attributes().with(changes);
  if (!attributes.ok()) return rewriter.decline(attributes.status().message());
  std::vector<const Value*> operands(op->operands().begin(), op->operands().end());
  operands[0] = pad->operand(Pad::kX);
  return replace_with_op(rewriter, *attributes, operands);
}

// pad-into-conv, for any op with a SlidingWindow and Weights, and for the integer convolution:
//        Conv1D(Pad(x, [0,0,1, 0,0,2]), w)
//     => Conv1D(x, w, padding=[1,2])
bool pad_into_conv(const Op* op, Rewriter& rewriter) {
  const auto* pad = rewriter.shared_producer<Pad>(op->operand(0));
  const std::optional<SlidingWindow> window = pad ? SlidingWindow::of(op) : std::nullopt;
  if (!window || !window->pad_value) return false;
  const std::optional<Integers> padding =
      combined_padding(*window, pad, *window->pad_value, rewriter);
  return padding && absorb(op, pad, *window, *padding, {}, rewriter);
}

// pad-into-pool, for any other op with a SlidingWindow:
//        MaxPool1D(Pad(x, [0,0,1, 0,0,1], -inf), window=3)
//     => MaxPool1D(x, window=3, padding=[1,1])
bool pad_into_pool(const Op* op, Rewriter& rewriter) {
  const auto* pad = rewriter.shared_producer<Pad>(op->operand(0));
  std::optional<SlidingWindow> window = pad ? SlidingWindow::of(op) : std::nullopt;
  if (!window) return false;
  // An average with no padding of its own may as well count it.
  const bool averages = isa<AvgPool1D, AvgPool2D, AvgPool3D, ChannelsLast<AvgPool1D>,
                            ChannelsLast<AvgPool2D>, ChannelsLast<AvgPool3D>>(op);
  NamedAttributes changes;
  if (averages && is_each(window->padding, 0)) {
    changes.emplace_back("divisor", "padding_included");
    window->pad_value = 0;
  }
  if (!window->pad_value) return rewriter.decline("the op's own padding stands for no value");
  const std::optional<Integers> padding =
      combined_padding(*window, pad, *window->pad_value, rewriter);
  if (!padding) return false;

  // Runtimes refuse, or disagree on, a window that lies wholly in the padding.
  const size_t rank = window->size.size();
  for (size_t i = 0; i < padding->size(); ++i) {
    if (!always_at_most(Dim((*padding)[i]) + 1, window->size[i % rank]) ||
        !is_each(window->dilation, 1))
      return rewriter.decline("a window could lie wholly in the padding");
  }
  const Type& input = pad->operand(Pad::kX)->type();
  const auto has_elements = [](const Dim& size) { return always_at_most(1, size); };
  const auto spatial =
      input.has_rank() ? absl::MakeSpan(input.shape()).subspan(window->channels_last ? 1 : 2, rank)
                       : absl::Span<const Dim>();
  if (spatial.empty() || !std::all_of(spatial.begin(), spatial.end(), has_elements))
    return rewriter.decline("without the Pad the input may be empty, which runtimes refuse");
  // ONNX Runtime counts uneven padding otherwise than the specification does.
  if (averages && !std::equal(padding->begin(), padding->begin() + rank, padding->begin() + rank))
    return rewriter.decline("the padding would be uneven");
  return absorb(op, pad, *window, *padding, std::move(changes), rewriter);
}

template <bool HasWeights>
bool slides_a_window(const OpKind& kind) {
  const bool has_weights =
      Weights::is_declared_by(kind) || kind == kind_of<Integer<ChannelsLast<Conv2D>>>();
  return SlidingWindow::is_declared_by(kind) && has_weights == HasWeights && kind.num_blocks == 0;
}

}  // namespace

std::vector<Rule> padding_rules() {
  return {
      Rule::of_kinds("pad-into-conv", Contract::kRounding, slides_a_window<true>, pad_into_conv),
      Rule::of_kinds("pad-into-pool", Contract::kRounding, slides_a_window<false>, pad_into_pool),
  };
}

}  // namespace coco::builtin
