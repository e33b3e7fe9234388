// A Pad, moved into the padding of the convolution or pool that reads it.
#include <algorithm>
#include <limits>
#include <numeric>

#include "coco/ir/ops/conv.h"
#include "coco/ir/ops/movement.h"
#include "coco/ir/ops/pool.h"
#include "coco/ir/passes/facts.h"
#include "coco/ir/passes/parts.h"

namespace coco::internal {
namespace {

bool is_each(const Integers& values, int64_t wanted) {
  return std::all_of(values.begin(), values.end(), [&](int64_t value) { return value == wanted; });
}

// The op's padding with that of a Pad before it added, if the Pad only puts `filler` around the
// spatial axes.
std::optional<Integers> combined_padding(const Op* op, const Pad* pad, double filler,
                                         Rewriter& rewriter) {
  const auto decline = [&](const char* reason) {
    rewriter.decline(reason);
    return std::nullopt;
  };
  const Value* value = pad->operand(Pad::kValue);
  if (pad->attributes().mode != PadMode::kConstant ||
      !(value ? is_all(value, filler) : filler == 0)) {
    return decline("the Pad adds other values than the op's own padding stands for");
  }
  if (attribute_of(op, "auto_pad") != "explicit")
    return decline("the op works out its own padding");

  Integers padding = integers_attribute(op, "padding");
  const size_t spatial = padding.size() / 2;
  Integers all_axes(spatial + 2);
  std::iota(all_axes.begin(), all_axes.end(), 0);
  const std::optional<Integers> axes =
      pad->operand(Pad::kAxes) ? as_numbers(operand_integers(pad, Pad::kAxes)) : all_axes;
  const std::optional<Integers> amounts = as_numbers(operand_integers(pad, Pad::kPads));
  if (!axes || !amounts || amounts->size() != 2 * axes->size())
    return decline("the amounts are not fixed");
  for (size_t i = 0; i < amounts->size(); ++i) {
    const int64_t amount = (*amounts)[i];
    if (amount == 0) continue;
    const size_t axis = resolve_axis((*axes)[i % axes->size()], spatial + 2).value_or(0);
    if (amount < 0 || axis < 2) return decline("the Pad crops, or pads the batch or the channels");
    int64_t& total = padding[i / axes->size() * spatial + axis - 2];
    if (__builtin_add_overflow(total, amount, &total)) return decline("the padding overflows");
  }
  return padding;
}

bool replace(const Op* op, const Pad* pad, const NamedAttributes& changes, Rewriter& rewriter) {
  std::vector<const Value*> operands(op->operands().begin(), op->operands().end());
  operands[0] = pad->operand(Pad::kX);
  return rewriter.replace_with(rewriter.create(attributes_with(op, changes), operands)->result());
}

bool pad_into_conv(const Op* op, Rewriter& rewriter) {
  const auto* pad = rewriter.shared_producer<Pad>(op->operand(0));
  const std::optional<Integers> padding =
      pad ? combined_padding(op, pad, 0, rewriter) : std::nullopt;
  return padding && replace(op, pad, {{"padding", to_attribute(*padding)}}, rewriter);
}

bool pad_into_pool(const Op* op, Rewriter& rewriter) {
  const bool averages = isa<AvgPool1D, AvgPool2D, AvgPool3D>(op);
  const auto* pad = rewriter.shared_producer<Pad>(op->operand(0));
  const double filler = averages ? 0 : -std::numeric_limits<double>::infinity();
  const std::optional<Integers> padding =
      pad ? combined_padding(op, pad, filler, rewriter) : std::nullopt;
  if (!padding) return false;
  // A last window is dropped if it starts in the op's own padding, but not if it starts in a Pad's.
  if (*attribute_of(op, "ceil_mode").get<bool>()) return rewriter.decline("the pool has ceil_mode");

  // Runtimes refuse, or disagree on, a window that lies wholly in the padding.
  const Integers window = integers_attribute(op, "window");
  for (size_t i = 0; i < padding->size(); ++i) {
    if ((*padding)[i] >= window[i % window.size()] ||
        !is_each(integers_attribute(op, "dilation"), 1)) {
      return rewriter.decline("a window could lie wholly in the padding");
    }
  }
  NamedAttributes changes = {{"padding", to_attribute(*padding)}};
  if (averages) {
    // ONNX Runtime counts uneven padding otherwise than the specification does.
    if (!std::equal(padding->begin(), padding->begin() + window.size(),
                    padding->begin() + window.size())) {
      return rewriter.decline("the padding would be uneven");
    }
    changes.emplace_back("divisor", to_attribute(Divisor::kPaddingIncluded));
    if (attribute_of(op, "divisor") != changes.back().second &&
        !is_each(integers_attribute(op, "padding"), 0)) {
      return rewriter.decline("the average counts the Pad's zeros but not its own");
    }
  }
  return replace(op, pad, changes, rewriter);
}

}  // namespace

std::vector<Rule> padding_rules() {
  return {
      Rule::of_any<Conv1D, Conv2D, Conv3D>("pad-into-conv", Contract::kRounding, pad_into_conv),
      Rule::of_any<AvgPool1D, AvgPool2D, AvgPool3D, MaxPool1D, MaxPool2D, MaxPool3D>(
          "pad-into-pool", Contract::kRounding, pad_into_pool),
  };
}

}  // namespace coco::internal
