// Users' names and strings in coco's output.
#ifndef COCO_CORE_INTERNAL_TEXT_QUOTING_H_
#define COCO_CORE_INTERNAL_TEXT_QUOTING_H_

#include <string>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace coco::internal {

// The length of the UTF-8 character that starts `text`, or 0 if it is malformed, a control, a
// space other than ' ', or invisible.
size_t printable_length(absl::string_view text);

// Whether `text` is letters, digits, '_' and printable non-ASCII, and starts with no digit.
bool is_identifier(absl::string_view text);

// `text` between double quotes, on one line, with C escapes for whatever is not printable.
std::string quote(absl::string_view text);

// `text` itself if it is an identifier, and otherwise quoted.
std::string quote_if_needed(absl::string_view text);

// "; did you mean 'NEAREST'?", or "" if no candidate is near `name`.
std::string did_you_mean(absl::string_view name, absl::Span<const std::string> candidates);

}  // namespace coco::internal

#endif  // COCO_CORE_INTERNAL_TEXT_QUOTING_H_
