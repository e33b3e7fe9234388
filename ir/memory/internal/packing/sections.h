// Time, cut into as few sections as tell which buffers are live together.
#ifndef COCO_IR_MEMORY_INTERNAL_PACKING_SECTIONS_H_
#define COCO_IR_MEMORY_INTERNAL_PACKING_SECTIONS_H_

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <vector>

#include "coco/ir/memory/packing.h"

namespace coco::memory {

// Sizes, and so offsets, add up to less than this.
inline constexpr int64_t kMaxBytes = int64_t{1} << 62;

inline int64_t align_up(int64_t bytes, int64_t alignment) {
  return (bytes + alignment - 1) & -alignment;
}

struct Sections {
  // The buffers are well formed, and none is empty in size or in time.
  explicit Sections(std::vector<BufferRequest> timed);

  size_t size() const { return loads.size(); }

  std::vector<BufferRequest> buffers;  // Their times are now indices of sections.
  std::vector<int64_t> loads;          // The bytes that are live in each.
  // A time, whether it is a start, and a buffer. They are sorted, so at one time ends come first.
  std::vector<std::tuple<int64_t, bool, size_t>> events;
};

}  // namespace coco::memory

#endif  // COCO_IR_MEMORY_INTERNAL_PACKING_SECTIONS_H_
