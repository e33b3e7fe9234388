#include "coco/core/diagnostic.h"

#include "absl/strings/str_cat.h"
#include "coco/core/status.h"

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
  return absl::InvalidArgumentError(lines);
}

absl::Status internal::located(const Location& location, const absl::Status& status) {
  return location.is_known() ? within(location.to_string(), status) : status;
}

}  // namespace coco
