#include "coco/ir/memory/internal/reporting/wording.h"

#include <numeric>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "coco/core/check.h"

namespace coco::memory {

std::vector<int64_t> loads_of(const MemoryReport& report) {
  const auto steps = static_cast<int64_t>(report.steps.size());
  std::vector<int64_t> loads(steps + 1);
  for (const MemoryReport::Entry& entry : report.entries) {
    COCO_CHECK(0 <= entry.start && entry.start <= entry.end && entry.end <= steps, "MemoryReport",
               "an entry lies outside the steps");
    loads[entry.start] += entry.size;
    loads[entry.end] -= entry.size;
  }
  std::partial_sum(loads.begin(), loads.end(), loads.begin());
  loads.pop_back();
  return loads;
}

std::string describe_bytes(int64_t bytes) {
  const std::string exact = absl::StrCat(bytes, bytes == 1 ? " byte" : " bytes");
  const int power = bytes >= 1 << 30 ? 3 : bytes >= 1 << 20 ? 2 : 1;
  return bytes < 1024
             ? exact
             : absl::StrFormat("%s (%.4g %ciB)", exact,
                               static_cast<double>(bytes) / (1 << (10 * power)), "KMG"[power - 1]);
}

std::string shortened(absl::string_view text, size_t most) {
  if (text.size() <= most) return std::string(text);
  const auto character_at = [&](size_t index) {
    while (index > 0 && (text[index] & 0xc0) == 0x80) --index;  // Inside a character of UTF-8.
    return index;
  };
  const size_t third = (most - 3) / 3;
  return absl::StrCat(text.substr(0, character_at(2 * third)), "...",
                      text.substr(character_at(text.size() - third)));
}

}  // namespace coco::memory
