// Which values shape arithmetic follows.
#ifndef COCO_IR_GRAPH_INTERNAL_INFERENCE_TRACKED_INTEGERS_H_
#define COCO_IR_GRAPH_INTERNAL_INFERENCE_TRACKED_INTEGERS_H_

#include <algorithm>
#include <cstdint>

#include "coco/ir/graph/type.h"

namespace coco::internal {

inline constexpr DTypeSet kTrackedTypes = {DType::kI64, DType::kI32, DType::kBool};

// A value that is larger than this is data. The matrices that matter list amounts of padding.
inline bool is_tracked(const Type& type) {
  constexpr int64_t kLongestList = 1024;
  constexpr int64_t kLargestMatrix = 64;
  if (!kTrackedTypes.contains(type.dtype()) || !type.is_static() || type.rank() > 2) return false;
  const auto is_short = [&](const Dim& size) {
    return size.value() <= (type.rank() == 2 ? kLargestMatrix : kLongestList);
  };
  // An empty matrix may still have a long axis.
  return std::all_of(type.shape().begin(), type.shape().end(), is_short) &&
         is_short(type.num_elements());
}

// An op would wrap around, which a Dim does not.
inline bool may_wrap(DType dtype, const Dim& element) {
  return element.is_overflow() || (dtype == DType::kI32 && !(always_at_most(INT32_MIN, element) &&
                                                             always_at_most(element, INT32_MAX)));
}

}  // namespace coco::internal

#endif  // COCO_IR_GRAPH_INTERNAL_INFERENCE_TRACKED_INTEGERS_H_
