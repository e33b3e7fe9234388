#ifndef COCO_IR_MEMORY_INTERNAL_PACKING_BEST_FIT_H_
#define COCO_IR_MEMORY_INTERNAL_PACKING_BEST_FIT_H_

#include <cstdint>
#include <vector>

#include "coco/ir/memory/internal/packing/sections.h"

namespace coco::memory {

// Offsets that give each buffer, as it starts, the smallest gap that holds it, as malloc would.
// They are all above the fixed ones. O(n log n).
std::vector<int64_t> best_fit(const Sections& sections);

}  // namespace coco::memory

#endif  // COCO_IR_MEMORY_INTERNAL_PACKING_BEST_FIT_H_
