#include "coco/ir/memory/internal/packing/sections.h"

#include <algorithm>
#include <utility>

namespace coco::memory {

Sections::Sections(std::vector<BufferRequest> timed) : buffers(std::move(timed)) {
  events.reserve(2 * buffers.size());
  for (size_t i = 0; i < buffers.size(); ++i) {
    events.emplace_back(buffers[i].start, /*is_start=*/true, i);
    events.emplace_back(buffers[i].end, /*is_start=*/false, i);
  }
  std::sort(events.begin(), events.end());

  // A section closes at the first end after a start.
  int64_t load = 0;
  bool is_open = false;
  for (const auto& [time, is_start, index] : events) {
    if (std::exchange(is_open, is_start) && !is_start) loads.push_back(load);
    BufferRequest& buffer = buffers[index];
    (is_start ? buffer.start : buffer.end) = static_cast<int64_t>(loads.size());
    load += is_start ? buffer.size : -buffer.size;
  }
}

}  // namespace coco::memory
