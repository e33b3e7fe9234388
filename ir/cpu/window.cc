#include "coco/ir/cpu/window.h"

namespace coco::internal {

WindowAxes::WindowAxes(const Sliding& sliding, Sizes input, Sizes window, Sizes positions) {
  const size_t rank = sliding.rank();
  for (size_t i = 0; i < rank; ++i) {
    WindowAxis& axis = (*this)[size() - rank + i];
    axis = {input.last(rank)[i], window.last(rank)[i], positions.last(rank)[i],  sliding.stride[i],
            sliding.dilation[i], sliding.padding[i],   sliding.padding[rank + i]};
    if (sliding.auto_pad == AutoPad::kExplicit) continue;
    const int64_t reach = axis.at(axis.positions - 1, axis.taps - 1) + 1;
    const int64_t padding = std::max<int64_t>(reach - axis.input, 0);
    axis.before = sliding.auto_pad == AutoPad::kSameUpper ? padding / 2 : padding - padding / 2;
    axis.after = padding - axis.before;
  }
}

}  // namespace coco::internal
