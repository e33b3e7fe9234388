#include "coco/ir/quant/calibration.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "coco/core/located_status.h"
#include "coco/core/status.h"

namespace coco {
namespace {

// Takes a name in double quotes, or one without spaces, from the front of `line`.
absl::StatusOr<std::string> take_name(absl::string_view& line) {
  line = absl::StripLeadingAsciiWhitespace(line);
  const bool is_quoted = absl::ConsumePrefix(&line, "\"");
  size_t end = 0;
  while (end < line.size() && (is_quoted ? line[end] != '"' : !absl::ascii_isspace(line[end])))
    end += is_quoted && line[end] == '\\' ? 2 : 1;
  if (is_quoted && end >= line.size()) return error("the name has no closing quote");
  std::string name(line.substr(0, end));
  if (is_quoted && !absl::CUnescape(line.substr(0, end), &name))
    return error("the name has an escape that C does not");
  if (!is_quoted && absl::StartsWith(name, "\xe2\x80"))
    return error("the name is in curly quotes, expected straight ones");
  line.remove_prefix(end + (is_quoted ? 1 : 0));
  if (name.empty()) return error("there is no name");
  return name;
}

absl::Status parse_line(absl::string_view line, Calibration& calibration) {
  line = absl::StripAsciiWhitespace(line);
  if (line.empty() || line[0] == '#') return absl::OkStatus();
  const std::string word = absl::AsciiStrToLower(line.substr(0, line.find_first_of(" \t\"")));
  if (word == "version")
    return absl::StripAsciiWhitespace(line.substr(word.size(), line.find('#') - word.size())) == "1"
               ? absl::OkStatus()
               : error("its version is not 1, so it is for a later release");
  if (word != "range" && word != "factors" && word != "shifts" && word != "widened")
    return error("the line starts with \"", absl::Utf8SafeCHexEscape(word.substr(0, 20)),
                 "\", expected range, factors, shifts or widened");
  line.remove_prefix(word.size());
  COCO_ASSIGN_OR_RETURN(const std::string name, take_name(line));
  std::vector<float> numbers;
  for (const absl::string_view item :
       absl::StrSplit(line.substr(0, line.find('#')), absl::ByAnyChar(" \t"), absl::SkipEmpty())) {
    if (!absl::SimpleAtof(item, &numbers.emplace_back()) || std::isnan(numbers.back()))
      return error("found \"", absl::Utf8SafeCHexEscape(item.substr(0, 20)),
                   "\", expected a number such as -1.5, with spaces between numbers");
  }
  if (word == "widened") {
    calibration.widened.insert(name);
    return numbers.empty() ? absl::OkStatus() : error("widened takes a name, and no numbers");
  }
  if (word == "range" && (numbers.size() != 2 || numbers[0] > numbers[1]))
    return error("a range is two numbers, and the least comes first");
  const bool is_new =
      word == "range"
          ? calibration.ranges.emplace(name, ValueRange{numbers[0], numbers[1]}).second
          : (word == "factors" ? calibration.equalizing_factors : calibration.bias_shifts)
                .emplace(name, numbers)
                .second;
  return is_new ? absl::OkStatus()
                : error("an earlier line gives the ", word, " of \"", absl::Utf8SafeCEscape(name),
                        "\" too");
}

void append_line(std::string& text, const char* word, const std::string& name,
                 const std::vector<float>& numbers) {
  absl::StrAppend(&text, word, " \"", absl::Utf8SafeCEscape(name), "\"");
  for (const float number : numbers) absl::StrAppendFormat(&text, " %.9g", number);
  text += '\n';
}

}  // namespace

absl::StatusOr<Calibration> Calibration::parse(absl::string_view text, const std::string& file) {
  if (absl::StrContains(text, '\0'))
    return error_at(Location(file, 1, 1),
                    error("it has zero bytes, as UTF-16 does; save it as UTF-8"));
  absl::ConsumePrefix(&text, "\xef\xbb\xbf");
  Calibration calibration;
  int number = 0;
  for (const absl::string_view line :
       absl::StrSplit(text, absl::StrContains(text, '\n') ? '\n' : '\r')) {
    ++number;
    if (const absl::Status status = parse_line(line, calibration); !status.ok())
      return error_at(Location(file, number, 1), status);
  }
  return calibration;
}

std::string Calibration::to_string() const {
  std::string text = "version 1\n\n# The least and the greatest number that each value can hold.\n";
  for (const auto& [name, range] : ranges) append_line(text, "range", name, {range.min, range.max});
  if (!widened.empty()) text += "\n# The layers that stay in floats.\n";
  for (const std::string& name : widened) append_line(text, "widened", name, {});
  if (!equalizing_factors.empty())
    text += "\n# What each channel is multiplied by. The ranges count on these.\n";
  for (const auto& [name, list] : equalizing_factors) append_line(text, "factors", name, list);
  if (!bias_shifts.empty()) text += "\n# What is added to each bias.\n";
  for (const auto& [name, list] : bias_shifts) append_line(text, "shifts", name, list);
  return text;
}

}  // namespace coco
