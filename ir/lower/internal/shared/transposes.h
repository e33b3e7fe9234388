// What a Transpose does.
#ifndef COCO_IR_LOWER_INTERNAL_SHARED_TRANSPOSES_H_
#define COCO_IR_LOWER_INTERNAL_SHARED_TRANSPOSES_H_

#include <algorithm>

#include "coco/ir/graph/permutation.h"
#include "coco/ir/ops/movement.h"

namespace coco::lowering {

// The axes in that order, but for those of size 1, whose places make no difference to the elements.
inline absl::InlinedVector<uint8_t, 16> long_axes(const Permutation& order, const Shape& shape) {
  absl::InlinedVector<uint8_t, 16> axes;
  for (size_t place = 0; place < order.rank(); ++place) {
    if (shape[order[place]] != 1) axes.push_back(static_cast<uint8_t>(order[place]));
  }
  return axes;
}

inline bool moves_data(const Permutation& order, const Shape& shape) {
  const auto axes = long_axes(order, shape);
  return !std::is_sorted(axes.begin(), axes.end());
}

}  // namespace coco::lowering

#endif  // COCO_IR_LOWER_INTERNAL_SHARED_TRANSPOSES_H_
