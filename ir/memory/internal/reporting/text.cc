// The report, as text.
#include <algorithm>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "coco/ir/memory/internal/reporting/wording.h"
#include "coco/ir/memory/report.h"

namespace coco {
namespace memory {
namespace {

constexpr size_t kLongestName = 72;

// The step, and then a line for each of the largest entries that are live at it.
std::string describe_step(const MemoryReport& report, int64_t step, size_t most_listed) {
  std::vector<const MemoryReport::Entry*> live;
  for (const MemoryReport::Entry& entry : report.entries) {
    if (entry.start <= step && step < entry.end) live.push_back(&entry);
  }
  std::sort(live.begin(), live.end(), [](const auto* a, const auto* b) {
    return std::pair(-a->size, a) < std::pair(-b->size, b);
  });
  std::string text = absl::StrCat("step ", step, ", ", shortened(report.steps[step], kLongestName));
  int64_t others = 0;
  for (size_t i = 0; i < live.size(); ++i) {
    if (i >= most_listed) {
      others += live[i]->size;
      continue;
    }
    absl::StrAppendFormat(&text, "\n%12d  %s%s%s", live[i]->size,
                          shortened(live[i]->name, kLongestName), live[i]->type.empty() ? "" : ": ",
                          live[i]->type);
  }
  if (live.size() > most_listed)
    absl::StrAppendFormat(&text, "\n%12d  in %d more", others, live.size() - most_listed);
  return text;
}

}  // namespace
}  // namespace memory

std::string MemoryReport::to_string() const {
  const std::vector<int64_t> loads = memory::loads_of(*this);
  std::string text = absl::StrCat("arena  ", memory::describe_bytes(arena_bytes), "\nbound  ",
                                  memory::describe_bytes(lower_bound), "\n");
  if (loads.empty()) return text;
  const int64_t peak = std::max_element(loads.begin(), loads.end()) - loads.begin();
  return absl::StrCat(text, "peak   ", memory::describe_step(*this, peak, 20), "\n");
}

absl::Status MemoryReport::check_budget(int64_t bytes) const {
  constexpr size_t kMostSteps = 5;
  if (arena_bytes <= bytes) return absl::OkStatus();
  const std::vector<int64_t> loads = memory::loads_of(*this);
  std::vector<int64_t> order(loads.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](int64_t a, int64_t b) {
    return std::pair(-loads[a], a) < std::pair(-loads[b], b);
  });
  const size_t over =
      std::count_if(loads.begin(), loads.end(), [&](int64_t load) { return load > bytes; });

  std::string text = absl::StrCat("the arena takes ", memory::describe_bytes(arena_bytes),
                                  ", and the budget is ", memory::describe_bytes(bytes), ".");
  if (over == 0 && !order.empty())
    absl::StrAppend(&text, "\nWhat is live would fit, but for the gaps. The fullest is ",
                    memory::describe_step(*this, order[0], 4));
  for (size_t i = 0; i < std::min(over, kMostSteps); ++i)
    absl::StrAppend(&text, "\nShrink by ", memory::describe_bytes(loads[order[i]] - bytes),
                    " what is live at ", memory::describe_step(*this, order[i], 4));
  if (over > kMostSteps) absl::StrAppend(&text, "\nIn all, ", over, " steps are over the budget.");
  return absl::ResourceExhaustedError(text);
}

}  // namespace coco
