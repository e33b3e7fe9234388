// Lists such as "input, weight, bias", which name things in constant declarations.
#ifndef COCO_CORE_INTERNAL_TEXT_NAME_LIST_H_
#define COCO_CORE_INTERNAL_TEXT_NAME_LIST_H_

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace coco::internal {

constexpr size_t count_names(const char* list) {
  size_t count = *list == '\0' ? 0 : 1;
  for (; *list != '\0'; ++list) count += *list == ',' ? 1 : 0;
  return count;
}

// Removes the first name, and gives it.
absl::string_view pop_name(absl::string_view& list);
// "" if `index` is past the end.
absl::string_view name_at(absl::string_view list, size_t index);
std::optional<size_t> find_name(absl::string_view list, absl::string_view name);
std::vector<std::string> split_names(absl::string_view list);

}  // namespace coco::internal

#endif  // COCO_CORE_INTERNAL_TEXT_NAME_LIST_H_
