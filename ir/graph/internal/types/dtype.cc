#include "coco/ir/graph/dtype.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "coco/core/internal/text/name_list.h"

namespace coco {

absl::string_view to_string(DType dtype) {
  return internal::name_at(enum_names(dtype), static_cast<size_t>(dtype));
}

int bit_width(DType dtype) {
  constexpr uint8_t kWidths[] = {0,  32,  8,  8, 16, 16, 32, 64, 0, 8, 16, 64, 32, 64,
                                 64, 128, 16, 8, 8,  8,  8,  4,  4, 4, 8,  2,  2};
  static_assert(std::size(kWidths) == internal::count_names(enum_names(DType())));
  const auto index = static_cast<size_t>(dtype);
  return index < std::size(kWidths) ? kWidths[index] : 0;
}

std::string DTypeSet::to_string() const {
  std::vector<absl::string_view> names;
  for (size_t i = 1; i < internal::count_names(enum_names(DType())); ++i) {
    if (contains(static_cast<DType>(i))) names.push_back(coco::to_string(static_cast<DType>(i)));
  }
  std::string out;
  for (size_t i = 0; i < names.size(); ++i) {
    absl::StrAppend(&out, i == 0 ? "" : i + 1 == names.size() ? " or " : ", ", names[i]);
  }
  return out;
}

}  // namespace coco
