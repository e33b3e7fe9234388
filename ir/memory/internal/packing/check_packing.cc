// It shares no code with the packer, so that one mistake cannot blind both.
#include <algorithm>
#include <iterator>
#include <map>
#include <tuple>

#include "coco/core/status.h"
#include "coco/ir/memory/packing.h"

absl::Status coco::check_packing(absl::Span<const BufferRequest> buffers, const Packing& packing) {
  const std::vector<int64_t>& offsets = packing.offsets;
  if (offsets.size() != buffers.size())
    return error("there are ", offsets.size(), " offsets, expected ", buffers.size());
  std::vector<std::tuple<int64_t, bool, size_t>> events;  // At one time, ends come first.
  for (size_t i = 0; i < buffers.size(); ++i) {
    const BufferRequest& buffer = buffers[i];
    const auto misplaced = [&](const auto&... expected) {
      return error("buffer ", i, " is at ", offsets[i], ", expected ", expected...);
    };
    if (offsets[i] < 0 || buffer.size < 0 || offsets[i] > packing.arena_bytes ||
        buffer.size > packing.arena_bytes - offsets[i])
      return misplaced("its ", buffer.size, " bytes within the arena's ", packing.arena_bytes);
    if (buffer.alignment < 1 || offsets[i] % buffer.alignment != 0)
      return misplaced("a multiple of ", buffer.alignment);
    if (buffer.fixed_offset && offsets[i] != *buffer.fixed_offset)
      return misplaced(*buffer.fixed_offset);
    if (buffer.size == 0 || buffer.start >= buffer.end) continue;
    events.emplace_back(buffer.start, /*is_start=*/true, i);
    events.emplace_back(buffer.end, /*is_start=*/false, i);
  }
  std::sort(events.begin(), events.end());

  std::map<int64_t, size_t> live;  // By offset.
  for (const auto& [time, is_start, index] : events) {
    if (!is_start) {
      live.erase(offsets[index]);
      continue;
    }
    const auto above = live.lower_bound(offsets[index] + buffers[index].size);
    if (above != live.begin()) {
      const size_t other = std::prev(above)->second;
      if (offsets[other] + buffers[other].size > offsets[index])
        return error("buffers ", other, " and ", index, " overlap at time ", time);
    }
    live.emplace_hint(above, offsets[index], index);
  }
  return absl::OkStatus();
}
