#include "coco/core/internal/text/name_list.h"

#include <algorithm>

#include "absl/strings/ascii.h"

namespace coco::internal {

absl::string_view pop_name(absl::string_view& list) {
  const absl::string_view name = list.substr(0, list.find(','));
  list.remove_prefix(std::min(name.size() + 1, list.size()));
  return absl::StripLeadingAsciiWhitespace(name);
}

absl::string_view name_at(absl::string_view list, size_t index) {
  for (; index > 0 && !list.empty(); --index) pop_name(list);
  return pop_name(list);
}

std::optional<size_t> find_name(absl::string_view list, absl::string_view name) {
  for (size_t index = 0; !list.empty(); ++index) {
    if (pop_name(list) == name) return index;
  }
  return std::nullopt;
}

std::vector<std::string> split_names(absl::string_view list) {
  std::vector<std::string> names;
  while (!list.empty()) names.emplace_back(pop_name(list));
  return names;
}

}  // namespace coco::internal
