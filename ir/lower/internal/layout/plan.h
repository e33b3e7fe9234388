// Deciding the layout of each op in a block.
#ifndef COCO_IR_LOWER_INTERNAL_LAYOUT_PLAN_H_
#define COCO_IR_LOWER_INTERNAL_LAYOUT_PLAN_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "coco/ir/graph/block.h"
#include "coco/ir/graph/permutation.h"
#include "coco/ir/lower/internal/shared/named_axes.h"

namespace coco::lowering {

// The model's own Transposes are looked through: each value is some source, seen in some order.
struct View {
  uint32_t source;
  Permutation order;
};

// An operand or a result whose layout follows that of its op.
struct Port {
  // The order of the value's own axes, if the op's frame has that layout. With a layout of no axes,
  // it is the order that has the channels last.
  Permutation order_in(const Permutation& layout) const;

  View view;
  AxisSet axes;  // Of the frame.
  uint32_t index;
  bool is_result;
};

struct Node {
  enum class Role : uint8_t {
    kFlexible,   // It works in any layout.
    kChannels,   // It becomes its ChannelsLast form.
    kTranspose,  // It goes, unless an op needs what it gives.
    kShape,      // It reads sizes alone.
    kFlatten,    // Only products with weights read it, and their rows can be reordered.
  };

  Op* op;
  Role role;
  absl::InlinedVector<Port, 2> ports{};
  // That of a flexible op's frame, unless it stays as it is.
  std::optional<Permutation> layout{};
};

struct LayoutPlan {
  std::vector<Value*> sources;
  std::vector<Node> nodes;  // In the order of the block. Other ops stay as they are.
};

// Whether an op that has a ChannelsLast form, and operands of known ranks, is to become that.
using ChannelsTest = absl::FunctionRef<bool(const Op*)>;

LayoutPlan plan_layout(Block* block, ChannelsTest moves_channels);

}  // namespace coco::lowering

#endif  // COCO_IR_LOWER_INTERNAL_LAYOUT_PLAN_H_
