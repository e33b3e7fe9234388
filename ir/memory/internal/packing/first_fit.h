#ifndef COCO_IR_MEMORY_INTERNAL_PACKING_FIRST_FIT_H_
#define COCO_IR_MEMORY_INTERNAL_PACKING_FIRST_FIT_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "coco/ir/memory/internal/packing/sections.h"

namespace coco::memory {

// Offsets that give each buffer, from the largest down, the lowest gap that holds it. Where
// thousands are live at once, there may be too many gaps to look at, and then it gives nothing.
std::optional<std::vector<int64_t>> first_fit(const Sections& sections);

}  // namespace coco::memory

#endif  // COCO_IR_MEMORY_INTERNAL_PACKING_FIRST_FIT_H_
