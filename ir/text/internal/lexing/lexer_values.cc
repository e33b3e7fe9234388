// The numbers and strings that tokens stand for.
#include <algorithm>
#include <charconv>
#include <limits>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/charconv.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "coco/ir/text/internal/lexing/lexer.h"

namespace coco::internal {
namespace {

// The length of the escape that starts `text`, or 0 if there is no such escape.
size_t escape_length(absl::string_view text) {
  constexpr absl::string_view kOctal = "01234567";
  if (text[1] == 'x') return 4;
  if (text[1] == 'u') return 6;
  if (text[1] == 'U') return 10;
  if (absl::StrContains("\\'\"abfnrtv", text[1])) return 2;
  if (!absl::StrContains(kOctal, text[1])) return 0;
  return std::min({text.find_first_not_of(kOctal, 1), text.size(), size_t{4}});
}

// `number` without its underscores, which is kept in `storage` if it had any.
absl::string_view plain_digits(absl::string_view number, std::string& storage) {
  if (!absl::StrContains(number, '_')) return number;
  return storage = absl::StrReplaceAll(number, {{"_", ""}});
}

}  // namespace

absl::StatusOr<uint64_t> Lexer::take_unsigned() {
  if (!at(Token::kInteger)) return expected("an integer");
  std::string storage;
  absl::string_view digits = plain_digits(token_.text, storage);
  const bool is_hex = absl::ConsumePrefix(&digits, "0x") || absl::ConsumePrefix(&digits, "0X");
  uint64_t value = 0;
  const char* end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), end, value, is_hex ? 16 : 10).ec != std::errc()) {
    return source_->error(token_.offset, "the integer does not fit in 64 bits");
  }
  scan();
  return value;
}

absl::StatusOr<int64_t> Lexer::take_integer(bool negative) {
  const size_t offset = token_.offset;
  COCO_ASSIGN_OR_RETURN(const uint64_t magnitude, take_unsigned());
  if (magnitude > uint64_t{std::numeric_limits<int64_t>::max()} + (negative ? 1 : 0)) {
    return source_->error(offset, "the integer does not fit in i64");
  }
  return static_cast<int64_t>(negative ? 0 - magnitude : magnitude);
}

template <class T>
absl::StatusOr<T> Lexer::take_float() {
  if (!at(Token::kFloat) && !at(Token::kInteger)) return expected("a number");
  std::string storage;
  const absl::string_view digits = plain_digits(token_.text, storage);
  T value = 0;
  const char* end = digits.data() + digits.size();
  const absl::from_chars_result result = absl::from_chars(digits.data(), end, value);
  // What is too small rounds to zero, like any other rounding.
  if (result.ec != std::errc() && value != 0) {
    return source_->error(token_.offset, "the number does not fit in f", sizeof(T) * 8);
  }
  scan();
  return value;
}
template absl::StatusOr<float> Lexer::take_float();
template absl::StatusOr<double> Lexer::take_float();

absl::StatusOr<std::string> Lexer::take_string() {
  if (!at(Token::kString)) return expected("a string");
  return unquote(take().text);
}

absl::StatusOr<std::string> Lexer::take_name(absl::string_view what) {
  if (at(Token::kName)) return std::string(take().text);
  return at(Token::kString) ? take_string() : expected(what);
}

absl::StatusOr<std::string> Lexer::unquote(absl::string_view literal) const {
  const bool is_raw = absl::ConsumePrefix(&literal, "r");
  const size_t quotes = literal.size() > 2 && literal[1] == literal[0] ? 3 : 1;
  absl::string_view rest = literal.substr(quotes, literal.size() - 2 * quotes);
  std::string out;
  while (!rest.empty()) {
    size_t length = 1;
    if (rest[0] != '\\' || is_raw) {
      if (!absl::StartsWith(rest, "\r\n")) out += rest[0];
    } else if (rest[1] == '\n' || rest[1] == '\r') {  // Source leaves no CR but in CRLF.
      length = rest.find('\n') + 1;
    } else if (escape_length(rest) == 0 && dialect_ == Dialect::kScript) {
      out += '\\';  // As in Python.
    } else {
      length = escape_length(rest);
      const absl::string_view escape = rest.substr(0, length);
      const bool is_whole =
          length > 0 && escape.size() == length &&
          (length <= 2 || std::all_of(escape.begin() + 2, escape.end(), absl::ascii_isxdigit));
      std::string character;
      if (!is_whole || !absl::CUnescape(escape, &character)) {
        return source_->error(
            rest.data() - begin_,
            R"(the escape is malformed, expected one like \n, \\, \x7f or \u00e9)");
      }
      out += character;
    }
    rest.remove_prefix(length);
  }
  return out;
}

}  // namespace coco::internal
