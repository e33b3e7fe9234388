// Facts about an op that have data. An op opts in by naming them, and gives each a const member:
//
//   struct Dense : coco::OpOf<Dense> {
//     ...
//     using Interfaces = coco::Implements<coco::Work>;
//     std::optional<coco::Work> work() const {
//       return coco::Work{operand(1)->type().num_elements() * ...};
//     }
//   };
//
// A member returns nothing if it cannot tell, as when a rank is unknown. A pass asks any op with
// `of`. That runs the op's type rule first, and gives nothing if the rule refuses the op or its
// results' types, so a member repeats none of those checks.
#ifndef COCO_IR_GRAPH_INTERFACES_H_
#define COCO_IR_GRAPH_INTERFACES_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "coco/ir/graph/op.h"

namespace coco {

// From `work()`: what running the op takes, where that can be far more than the elements that it
// reads and writes. Each count may be symbolic or unknown.
struct Work {
  static std::optional<Work> of(const Op* op);
  static bool is_declared_by(const OpKind& kind);

  Dim multiply_adds = 0;
  Dim other_steps = 0;  // Such as the comparisons of a pool.
};

// From `weights()`: each channel of the op's one result is linear in its own part of a weight, plus
// its own element of a bias. So a scale and a shift for each channel can be moved into those.
struct Weights {
  static std::optional<Weights> of(const Op* op);
  static bool is_declared_by(const OpKind& kind);

  size_t weight = 1;             // The operand.
  std::optional<size_t> bias{};  // Its place among the operands, if it can have one.
  size_t weight_axis = 0;        // The axis of the weight that runs over the channels.
  size_t channel_axis = 1;       // That of the result.
  // With more than one, the weight's first axis is cut into that many groups, and `weight_axis`
  // runs over the channels of one group, as in ConvTranspose.
  int64_t groups = 1;
  double bias_factor = 1;  // The bias is multiplied by this, as by Gemm's beta.
};

// From `sliding_window()`: a window slides over the axes of the first operand other than the batch
// and the channels. Each list has an entry for each of those axes.
struct SlidingWindow {
  static std::optional<SlidingWindow> of(const Op* op);
  static bool is_declared_by(const OpKind& kind);

  Shape size;
  std::vector<int64_t> stride;
  std::vector<int64_t> dilation;
  // Before each axis, and then after each. Empty if the op works it out from its input.
  std::vector<int64_t> padding;
  // The op gives the same for its padding as for this value around its input. Nothing if there is
  // no such value, as for an average that leaves the padding out.
  std::optional<double> pad_value{};
  // The attribute that holds `padding`, if a pass may change it.
  std::string padding_attribute{};
  bool ceil_mode = false;      // It keeps a last window that only partly fits.
  bool is_transposed = false;  // It slides over the result, and `padding` crops that.
  bool channels_last = false;  // The channels are the last axis, and not the second.
};

// From `axis_map()`: what becomes of each axis of each operand. It holds for every result. An
// elementwise op has one without naming it.
struct AxisMap {
  struct Axis {
    // Reordering the operands along such an axis reorders the results along `result_axis`, and
    // changes nothing else. An axis of size 1 may broadcast to it.
    static Axis parallel(size_t result_axis) { return {result_axis, true}; }
    // The op works along it, as Softmax, Concat and a window do.
    static Axis mixed(size_t result_axis) { return {result_axis, false}; }
    // The results do not have it, like the inner axis of a product.
    static Axis dropped() { return {std::nullopt, false}; }

    std::optional<size_t> result_axis;
    bool is_parallel;
  };

  // Where an op says which axes it works along. With those places changed to match, it takes its
  // operands with their axes in any order, so a layout passes through it. Axes are counted in the
  // result or, if the op drops some, in its first operand.
  struct Naming {
    // Either holds an axis, or a list of them. An absent operand stands for those that are not
    // parallel.
    std::string attribute{};
    std::optional<size_t> operand{};
    // Each is a list with an entry for each axis, or several such lists in a row, as Pad's is.
    std::vector<size_t> per_axis_operands{};
    // An operand of lower rank runs along the named axis, as QuantizeLinear's scale does, and so
    // does not broadcast from the last.
    bool has_lists_along_axis = false;
  };

  static std::optional<AxisMap> of(const Op* op);
  static bool is_declared_by(const OpKind& kind);

  // The usual map: the first `count` operands line up with the last axes of the result, and are
  // parallel to those that are not `mixed`. A negative axis counts from the end.
  static std::optional<AxisMap> aligned(const Op* op, size_t count, Sizes mixed = {});
  // The same, for an op whose attribute of that name holds the mixed axes. It has a `naming`.
  static std::optional<AxisMap> along(const Op* op, size_t count, absl::string_view attribute);

  // A list for each operand. It is empty for a scalar, an absent operand, and a parameter such as a
  // list of axes. Empty lists at the end may be left out, and `of` adds them.
  std::vector<std::vector<Axis>> operands;
  // Nothing if the op needs its axes in the order that they have. An empty one says that it finds
  // the mixed axes by their places, and treats them alike. An elementwise op has that.
  std::optional<Naming> naming{};
};

}  // namespace coco

#endif  // COCO_IR_GRAPH_INTERFACES_H_
