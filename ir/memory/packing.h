// Placing plain buffers in one arena. It needs no graph. See docs/memory.md.
#ifndef COCO_IR_MEMORY_PACKING_H_
#define COCO_IR_MEMORY_PACKING_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

namespace coco {

struct BufferRequest {
  int64_t size = 0;
  // It is live from `start` up to, but not including, `end`, in any unit of time.
  int64_t start = 0;
  int64_t end = 0;
  int64_t alignment = 1;  // Of its offset: a power of two.
  std::optional<int64_t> fixed_offset{};
};

struct PackOptions {
  // The search stops at the first packing that is no larger than this, or than the lower bound.
  int64_t enough_bytes = 0;
  // It also stops after this much work. The default takes about a second, and 0 is only greedy.
  int64_t max_search_steps = 400'000'000;
};

struct Packing {
  std::vector<int64_t> offsets;  // One for each buffer.
  int64_t arena_bytes = 0;
  // The most that is live at once, or the end of a fixed buffer. No packing is smaller.
  int64_t lower_bound = 0;
};

// Packs greedily, in O(n log^2 n), and then searches for a smaller packing. The result depends on
// the arguments alone, and has passed check_packing(). Fails, naming a buffer by its index, if one
// is malformed, if two fixed ones collide, or if they add up to 2^62 bytes.
absl::StatusOr<Packing> pack_buffers(absl::Span<const BufferRequest> buffers,
                                     const PackOptions& options = {});

// Proves that each buffer lies in the arena as it asks to, and that no two which are live at once
// overlap. O(n log n).
absl::Status check_packing(absl::Span<const BufferRequest> buffers, const Packing& packing);

}  // namespace coco

#endif  // COCO_IR_MEMORY_PACKING_H_
