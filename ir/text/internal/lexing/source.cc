#include "coco/ir/text/internal/lexing/source.h"

#include <algorithm>
#include <cstdint>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/located_status.h"

namespace coco::internal {
namespace {

bool is_continuation(char byte) { return (byte & 0xC0) == 0x80; }

// "" for what may be UTF-8. Without a mark, an ASCII first character gives the others away.
absl::string_view wide_encoding(absl::string_view text) {
  if (text.size() < 2) return "";
  const absl::string_view zeros("\0\0", 2);
  const bool is_wide = absl::StartsWith(text, "\xFF\xFE") || absl::StartsWith(text, "\xFE\xFF") ||
                       text[0] == '\0' || text[1] == '\0';
  if (!is_wide) return "";
  return text.substr(0, 2) == zeros || text.substr(2, 2) == zeros ? "UTF-32" : "UTF-16";
}

// How many cells of a terminal a printable character takes.
size_t width_of(absl::string_view character) {
  struct Range {
    uint32_t first, last, width;
  };
  constexpr Range kUnusual[] = {{0x300, 0x36F, 0},     {0x1100, 0x115F, 2},  {0x1AB0, 0x1AFF, 0},
                                {0x20D0, 0x20FF, 0},   {0x3099, 0x309A, 0},  {0x2E80, 0xA4CF, 2},
                                {0xAC00, 0xD7A3, 2},   {0xF900, 0xFAFF, 2},  {0xFE00, 0xFE0F, 0},
                                {0xFE30, 0xFE6F, 2},   {0xFF00, 0xFF60, 2},  {0xFFE0, 0xFFE6, 2},
                                {0x1F300, 0x1FAFF, 2}, {0x20000, 0x3FFFD, 2}};
  uint32_t code = character[0] & (0x7F >> character.size());
  for (const char byte : character.substr(1)) code = code << 6 | (byte & 0x3F);
  for (const Range& range : kUnusual) {
    if (range.first <= code && code <= range.last) return range.width;
  }
  return 1;
}

// Appends `text` to `line` with '?' for what is not printable, and as much space to `blank`.
void show(absl::string_view text, std::string& line, std::string& blank) {
  while (!text.empty()) {
    const size_t length = printable_length(text);
    if (length > 0) {
      line.append(text.data(), length);
      blank.append(width_of(text.substr(0, length)), ' ');
    } else {
      line += text[0] == '\t' ? '\t' : '?';
      blank += text[0] == '\t' ? '\t' : ' ';
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
}

}  // namespace

absl::StatusOr<Source> Source::create(std::string name, std::string text) {
  if (const absl::string_view encoding = wide_encoding(text); !encoding.empty()) {
    return error_at(Location(name, 1, 1),
                    coco::error("error: the text is ", encoding, ", expected UTF-8"));
  }
  if (absl::StartsWith(text, "\xEF\xBB\xBF")) text.erase(0, 3);
  // A CR alone ends a line too. Otherwise a first comment would swallow the whole text.
  for (size_t i = text.find('\r'); i != std::string::npos; i = text.find('\r', i + 1)) {
    if (text[i + 1] != '\n') text[i] = '\n';
  }
  return Source(std::move(name), std::move(text));
}

size_t Source::line_index(size_t offset) const {
  if (line_starts_.empty()) {
    line_starts_.push_back(0);
    const absl::string_view text = text_;
    for (size_t i = text.find('\n'); i != text.npos; i = text.find('\n', i + 1))
      line_starts_.push_back(i + 1);
    for (size_t i = 0; i < text.size(); ++i) {
      if (is_continuation(text[i])) continuation_bytes_.push_back(i);
    }
  }
  const auto next = std::upper_bound(line_starts_.begin(), line_starts_.end(), offset);
  return next - line_starts_.begin() - 1;
}

Location Source::location(size_t offset) const {
  const size_t line = line_index(offset);
  const auto characters_before = [&](size_t end) {
    const std::vector<size_t>& skipped = continuation_bytes_;
    return end - (std::lower_bound(skipped.begin(), skipped.end(), end) - skipped.begin());
  };
  const size_t column = characters_before(offset) - characters_before(line_starts_[line]);
  return Location(name_, static_cast<int>(line + 1), static_cast<int>(column + 1));
}

std::string Source::diagnostic(size_t offset, absl::string_view severity,
                               absl::string_view message) const {
  constexpr size_t kContext = 100;  // Bytes shown on each side.
  const absl::string_view text = text_;
  const size_t line = line_index(offset);
  const size_t start = line_starts_[line];
  absl::string_view before = text.substr(start, offset - start);
  absl::string_view after = text.substr(offset, text.find('\n', offset) - offset);
  after = absl::StripTrailingAsciiWhitespace(after);

  std::string shown;
  std::string blank;
  if (before.size() > kContext) {
    before.remove_prefix(before.size() - kContext);
    while (!before.empty() && is_continuation(before[0])) before.remove_prefix(1);
    show("...", shown, blank);
  }
  show(before, shown, blank);
  const std::string caret = blank + '^';
  size_t kept = std::min(after.size(), kContext);
  while (kept > 0 && kept < after.size() && is_continuation(after[kept])) --kept;
  show(after.substr(0, kept), shown, blank);
  return absl::StrCat(location(offset).to_string(), ": ", severity, ": ", message, "\n", shown,
                      kept < after.size() ? "...\n" : "\n", caret);
}

absl::Status Source::error_with_excerpt(size_t offset, absl::string_view message) const {
  return with_location(coco::error(diagnostic(offset, "error", message)), location(offset));
}

absl::Status Source::add_note(const absl::Status& status, size_t offset,
                              absl::string_view note) const {
  return with_message(status,
                      absl::StrCat(status.message(), "\n", diagnostic(offset, "note", note)));
}

}  // namespace coco::internal
