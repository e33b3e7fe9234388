#include "coco/core/status.h"

namespace coco::internal {

absl::Status error_of(std::initializer_list<absl::string_view> pieces) {
  std::string message;
  for (const absl::string_view piece : pieces) message.append(piece.data(), piece.size());
  return absl::InvalidArgumentError(message);
}

std::string count_of(size_t count, absl::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

}  // namespace coco::internal
