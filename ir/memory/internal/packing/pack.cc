#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "coco/core/located_status.h"
#include "coco/core/status.h"
#include "coco/ir/memory/internal/packing/best_fit.h"
#include "coco/ir/memory/internal/packing/first_fit.h"
#include "coco/ir/memory/internal/packing/search.h"
#include "coco/ir/memory/packing.h"

namespace coco {
namespace memory {
namespace {

absl::Status check_buffer(const BufferRequest& buffer) {
  if (buffer.size < 0) return error("its size is ", buffer.size, ", expected 0 or more");
  if (buffer.end < buffer.start)
    return error("it ends at ", buffer.end, ", before its start at ", buffer.start);
  if (buffer.alignment < 1 || (buffer.alignment & (buffer.alignment - 1)) != 0)
    return error("its alignment is ", buffer.alignment, ", expected a power of two");
  if (const int64_t offset = buffer.fixed_offset.value_or(0);
      offset < 0 || offset % buffer.alignment != 0)
    return error("its fixed offset is ", offset, ", expected 0 or a multiple of ",
                 buffer.alignment);
  return absl::OkStatus();
}

absl::Status check_buffers(absl::Span<const BufferRequest> buffers) {
  int64_t room = kMaxBytes - 1;
  for (size_t i = 0; i < buffers.size(); ++i) {
    if (const absl::Status status = check_buffer(buffers[i]); !status.ok())
      return with_context(status, absl::StrCat("buffer ", i));
    for (const int64_t bytes :
         {buffers[i].size, buffers[i].alignment, buffers[i].fixed_offset.value_or(0)}) {
      if (bytes > room) return error("the buffers add up to 2^62 bytes or more");
      room -= bytes;
    }
  }
  return absl::OkStatus();
}

int64_t top_of(absl::Span<const BufferRequest> buffers, absl::Span<const int64_t> offsets) {
  int64_t top = 0;
  for (size_t i = 0; i < buffers.size(); ++i) top = std::max(top, offsets[i] + buffers[i].size);
  return top;
}

std::vector<int64_t> greedy_offsets(const Sections& sections, int64_t lower_bound) {
  std::vector<int64_t> by_time = best_fit(sections);
  const int64_t top = top_of(sections.buffers, by_time);
  if (top <= lower_bound) return by_time;
  std::optional<std::vector<int64_t>> by_size = first_fit(sections);
  return by_size && top_of(sections.buffers, *by_size) < top ? *std::move(by_size) : by_time;
}

// Luby's 1, 1, 2, 1, 1, 2, 4 and so on, which is never far from the best length for restarts.
int64_t luby(int64_t index) {
  int64_t run = 1;
  while (2 * run <= index) run *= 2;
  return index == 2 * run - 1 ? run : luby(index - run + 1);
}

// Each round aims at the goal, and then at two capacities between that and the best so far.
void improve(const Sections& sections, int64_t goal, int64_t max_steps,
             std::vector<int64_t>& offsets) {
  int64_t best = top_of(sections.buffers, offsets);
  int64_t lengths = 0;
  int64_t unit = 0;  // It divides every size that a packing can have.
  for (const BufferRequest& buffer : sections.buffers) {
    lengths += buffer.end - buffer.start;
    unit = std::gcd(unit, std::gcd(buffer.size, buffer.fixed_offset.value_or(0)));
  }
  if (lengths > max_steps / 64) return;  // Not even one run would end.
  for (const BufferRequest& buffer : sections.buffers) {
    if (unit % buffer.alignment != 0) unit = std::gcd(unit, buffer.alignment);
  }
  goal -= goal % unit;

  Search search(sections, max_steps);
  const int64_t patience = 100 + static_cast<int64_t>(offsets.size()) / 8;
  for (int64_t round = 1; best > goal && search.has_steps_left(); ++round) {
    for (const int64_t eighths : {0, 4, 7}) {
      if (best <= goal) break;
      const int64_t capacity = goal + (best - goal) / unit / 8 * eighths * unit;
      const Search::Outcome outcome = search.run(capacity, patience * luby(round), round);
      if (outcome == Search::Outcome::kImpossible) goal = capacity + unit;
      if (outcome != Search::Outcome::kFound) continue;
      offsets = search.offsets();
      best = top_of(sections.buffers, offsets);
    }
  }
}

}  // namespace
}  // namespace memory

absl::StatusOr<Packing> pack_buffers(absl::Span<const BufferRequest> buffers,
                                     const PackOptions& options) {
  COCO_RETURN_IF_ERROR(memory::check_buffers(buffers));
  Packing packing;
  std::vector<BufferRequest> live;
  std::vector<size_t> indices;
  for (size_t i = 0; i < buffers.size(); ++i) {
    const BufferRequest& buffer = buffers[i];
    packing.offsets.push_back(buffer.fixed_offset.value_or(0));
    if (buffer.size == 0 || buffer.start == buffer.end) continue;
    live.push_back(buffer);
    indices.push_back(i);
  }
  const memory::Sections sections(std::move(live));
  packing.lower_bound = memory::top_of(buffers, packing.offsets);
  for (const int64_t load : sections.loads)
    packing.lower_bound = std::max(packing.lower_bound, load);

  const auto adopt = [&](const std::vector<int64_t>& offsets) {
    for (size_t i = 0; i < offsets.size(); ++i) packing.offsets[indices[i]] = offsets[i];
    packing.arena_bytes = memory::top_of(buffers, packing.offsets);
    return check_packing(buffers, packing);
  };
  std::vector<int64_t> offsets = memory::greedy_offsets(sections, packing.lower_bound);
  COCO_RETURN_IF_ERROR(adopt(offsets));  // Fixed buffers may collide.
  const int64_t goal = std::max(options.enough_bytes, packing.lower_bound);
  if (packing.arena_bytes <= goal) return packing;
  memory::improve(sections, goal, options.max_search_steps, offsets);
  COCO_RETURN_IF_ERROR(adopt(offsets));
  return packing;
}

}  // namespace coco
