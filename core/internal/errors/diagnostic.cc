#include "coco/core/diagnostic.h"

#include "absl/strings/str_cat.h"
#include "coco/core/located_status.h"

namespace coco {

std::string Diagnostic::to_string() const {
  return location.is_known() ? absl::StrCat(location.to_string(), ": ", message) : message;
}

absl::Status internal::to_status(absl::Span<const Diagnostic> diagnostics) {
  if (diagnostics.empty()) return absl::OkStatus();
  std::string lines;
  for (const Diagnostic& diagnostic : diagnostics) {
    absl::StrAppend(&lines, lines.empty() ? "" : "\n", diagnostic.to_string());
  }
  return with_location(absl::InvalidArgumentError(lines), diagnostics.front().location);
}

}  // namespace coco
