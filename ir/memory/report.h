// A plan of memory, for people to read. It holds only text and numbers, so it outlives the graph.
#ifndef COCO_IR_MEMORY_REPORT_H_
#define COCO_IR_MEMORY_REPORT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace coco {

struct MemoryReport {
  // A tensor, or an op's scratch. A view is not listed beside its source, and a tensor that is
  // overwritten in place ends where the next one starts.
  struct Entry {
    std::string name;
    std::string type;  // Empty for scratch.
    int64_t offset = 0;
    int64_t size = 0;
    // It is there from the step `start` up to, but not including, `end`.
    int64_t start = 0;
    int64_t end = 0;
  };

  // The arena, the bound, and the step at the peak with what is live there.
  std::string to_string() const;
  // A picture of the entries, with steps across and offsets upwards.
  std::string to_svg() const;
  // Fails with ResourceExhausted if the arena is larger, and then names what to shrink.
  absl::Status check_budget(int64_t bytes) const;

  int64_t arena_bytes = 0;
  int64_t lower_bound = 0;
  // The graph's start, each op but the constants, and its end. A block has a start and an end too.
  std::vector<std::string> steps;
  std::vector<Entry> entries;
};

}  // namespace coco

#endif  // COCO_IR_MEMORY_REPORT_H_
