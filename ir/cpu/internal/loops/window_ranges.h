// Where the taps of a sliding window fall.
#ifndef COCO_IR_CPU_INTERNAL_LOOPS_WINDOW_RANGES_H_
#define COCO_IR_CPU_INTERNAL_LOOPS_WINDOW_RANGES_H_

#include <algorithm>
#include <array>
#include <cstdint>

#include "coco/ir/graph/tensor.h"
#include "coco/ir/ops/window.h"

namespace coco::internal {

struct IndexRange {
  int64_t size() const { return end - begin; }

  int64_t begin;
  int64_t end;
};

// The i below `count` for which `start + i * step` is at least 0 and below `limit`.
inline IndexRange steps_within(int64_t start, int64_t step, int64_t count, int64_t limit) {
  const auto steps_to = [&](int64_t goal) {
    return goal <= start ? 0 : std::min((goal - start - 1) / step + 1, count);
  };
  return {steps_to(0), steps_to(limit)};
}

struct WindowAxis {
  // The index into the input, which is out of range in the padding.
  int64_t at(int64_t position, int64_t tap) const {
    return position * stride - before + tap * dilation;
  }
  IndexRange taps_on_input(int64_t position) const {
    return steps_within(at(position, 0), dilation, taps, input);
  }
  IndexRange taps_on_padded_input(int64_t position) const {
    return steps_within(position * stride, dilation, taps, before + input + after);
  }
  IndexRange positions_on_input(int64_t tap) const {
    return steps_within(at(0, tap), stride, positions, input);
  }

  // Pads as much as the last position needs, and `extra` more. Only kSameUpper puts an odd unit
  // after.
  void pad_to_fit(AutoPad auto_pad, int64_t extra = 0);

  int64_t input = 1;
  int64_t taps = 1;
  int64_t positions = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t before = 0;
  int64_t after = 0;
};

// Depth, height and width. With fewer axes, the first ones have size 1.
struct WindowAxes : std::array<WindowAxis, 3> {
  // Takes the last sliding.rank() entries of each shape, and resolves auto_pad.
  WindowAxes(const Sliding& sliding, Sizes input, Sizes window, Sizes positions);

  // The product over the axes: total(&WindowAxis::taps).
  int64_t total(int64_t WindowAxis::* size) const {
    return (*this)[0].*size * (*this)[1].*size * (*this)[2].*size;
  }
};

}  // namespace coco::internal

#endif  // COCO_IR_CPU_INTERNAL_LOOPS_WINDOW_RANGES_H_
