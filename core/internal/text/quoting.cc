#include "coco/core/internal/text/quoting.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace coco::internal {
namespace {

bool is_visible(uint32_t code) {
  constexpr std::pair<uint32_t, uint32_t> kHidden[] = {
      {0x80, 0xA0},     {0xAD, 0xAD},     {0x2000, 0x200F}, {0x2028, 0x202F}, {0x205F, 0x206F},
      {0x3000, 0x3000}, {0xD800, 0xDFFF}, {0xFEFF, 0xFEFF}, {0xFFFE, 0xFFFF}, {0x110000, ~0U}};
  return std::none_of(std::begin(kHidden), std::end(kHidden),
                      [&](auto range) { return range.first <= code && code <= range.second; });
}

// Levenshtein distance, ignoring case.
size_t edit_distance(absl::string_view a, absl::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t change = absl::ascii_tolower(letter) == absl::ascii_tolower(b[j]) ? 0 : 1;
      diagonal =
          std::exchange(row[j + 1], std::min({row[j] + 1, row[j + 1] + 1, diagonal + change}));
    }
  }
  return row.back();
}

}  // namespace

size_t printable_length(absl::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return absl::ascii_isprint(lead) ? 1 : 0;
  const size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return 0;
  uint32_t code = lead & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xC0) != 0x80) return 0;
    code = code << 6 | (byte & 0x3F);
  }
  const bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  return !overlong && is_visible(code) ? length : 0;
}

bool is_identifier(absl::string_view text) {
  if (text.empty() || absl::ascii_isdigit(text[0])) return false;
  while (!text.empty()) {
    const size_t length = printable_length(text);
    if (length <= 1 && !absl::ascii_isalnum(text[0]) && text[0] != '_') return false;
    text.remove_prefix(length);
  }
  return true;
}

std::string quote(absl::string_view text) {
  std::string out = "\"";
  while (!text.empty()) {
    const size_t length = printable_length(text);
    if (text[0] == '"' || text[0] == '\\') out += '\\';
    if (length > 0) {
      out.append(text.data(), length);
    } else if (text[0] == '\n') {
      out += "\\n";
    } else {
      absl::StrAppend(&out, "\\x", absl::Hex(static_cast<uint8_t>(text[0]), absl::kZeroPad2));
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return out + '"';
}

std::string quote_if_needed(absl::string_view text) {
  return is_identifier(text) ? std::string(text) : quote(text);
}

std::string did_you_mean(absl::string_view name, absl::Span<const std::string> candidates) {
  constexpr size_t kLongestCompared = 100;  // The comparison is quadratic.
  if (name.size() > kLongestCompared) return "";
  const std::string* nearest = nullptr;
  size_t bound = (name.size() + 2) / 3 + 1;
  for (const std::string& candidate : candidates) {
    if (candidate.size() > kLongestCompared) continue;
    const size_t distance = edit_distance(name, candidate);
    if (distance < bound && distance < name.size()) {
      nearest = &candidate;
      bound = distance;
    }
  }
  return nearest ? absl::StrCat("; did you mean '", *nearest, "'?") : "";
}

}  // namespace coco::internal
