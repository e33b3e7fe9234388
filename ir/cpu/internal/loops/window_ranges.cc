#include "coco/ir/cpu/internal/loops/window_ranges.h"

namespace coco::internal {

void WindowAxis::pad_to_fit(AutoPad auto_pad, int64_t extra) {
  const int64_t reach = (positions - 1) * stride + (taps - 1) * dilation + 1 + extra;
  const int64_t padding = std::max(reach, input) - input;
  before = auto_pad == AutoPad::kSameUpper ? padding / 2 : padding - padding / 2;
  after = padding - before;
}

WindowAxes::WindowAxes(const Sliding& sliding, Sizes input, Sizes window, Sizes positions) {
  const size_t rank = sliding.rank();
  for (size_t i = 0; i < rank; ++i) {
    WindowAxis& axis = (*this)[size() - rank + i];
    axis = {input.last(rank)[i], window.last(rank)[i], positions.last(rank)[i],  sliding.stride[i],
            sliding.dilation[i], sliding.padding[i],   sliding.padding[rank + i]};
    if (sliding.auto_pad != AutoPad::kExplicit) axis.pad_to_fit(sliding.auto_pad);
  }
}

}  // namespace coco::internal
