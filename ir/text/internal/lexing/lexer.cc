// Where tokens start and end. What they stand for is in lexer_values.cc.
#include "coco/ir/text/internal/lexing/lexer.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "coco/core/internal/text/quoting.h"

namespace coco::internal {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_quote(char c) { return c == '"' || c == '\''; }
bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\f'; }

absl::string_view between(const char* start, const char* end) {
  return {start, static_cast<size_t>(end - start)};
}

// The length of the line break at `p`, or 0.
int break_length(const char* p) { return *p == '\n' ? 1 : *p == '\r' && p[1] == '\n' ? 2 : 0; }

const char* skip_blanks(const char* p) {
  while (is_blank(*p)) ++p;
  return p;
}

// Stops before the line break.
const char* skip_comment(const char* p, const char* end) {
  if (*p != '#') return p;
  while (p != end && break_length(p) == 0) ++p;
  return p;
}

const char* skip_digits(const char* p) {
  while (is_digit(*p) || (*p == '_' && is_digit(p[-1]) && is_digit(p[1]))) ++p;
  return p;
}

const char* skip_name(const char* p, const char* end) {
  while (true) {
    while (absl::ascii_isalnum(*p) || *p == '_') ++p;
    const size_t length = absl::ascii_isascii(*p) ? 0 : printable_length(between(p, end));
    if (length == 0) return p;
    p += length;
  }
}

size_t quote_length(const char* quote) { return quote[1] == *quote && quote[2] == *quote ? 3 : 1; }

// Null if the string is not closed.
const char* skip_string(const char* quote, const char* end) {
  const size_t length = quote_length(quote);
  for (const char* p = quote + length; p != end; ++p) {
    if (*p == *quote && (length == 1 || quote_length(p) == 3)) return p + length;
    if (*p == '\n' && length == 1) break;
    if (*p == '\\' && p + 1 != end) p += std::max(break_length(p + 1), 1);
  }
  return nullptr;
}

std::string describe(const Token& token) {
  constexpr size_t kLongest = 40;
  if (token.kind == Token::kEnd) return "the end of the file";
  if (token.kind == Token::kNewline) return "the end of the line";
  if (token.kind == Token::kString) return "a string";
  if (token.kind == Token::kValue && absl::StrContains(token.text, '"')) return "a value";
  return token.text.size() > kLongest ? "a long word" : absl::StrCat("'", token.text, "'");
}

}  // namespace

Lexer::Lexer(const Source& source, Dialect dialect)
    : source_(&source),
      begin_(source.text().c_str()),
      end_(begin_ + source.text().size()),
      next_(begin_),
      dialect_(dialect) {
  scan_newline(begin_, begin_);
}

Token Lexer::peek() const {
  Lexer ahead = *this;
  ahead.scan();
  return ahead.token_;
}

void Lexer::seek(size_t offset) {
  next_ = begin_ + offset;
  token_.kind = Token::kSymbol;
  scan();
}

void Lexer::emit(Token::Kind kind, const char* start, const char* end) {
  token_ = {kind, between(start, end), static_cast<size_t>(start - begin_)};
  next_ = end;
}

void Lexer::fail(const char* where, const char* problem) {
  emit(Token::kInvalid, where, where);
  problem_ = problem;
}

void Lexer::scan() {
  if (token_.kind <= Token::kInvalid) return;
  const char* p = next_;
  while (true) {
    p = skip_comment(skip_blanks(p), end_);
    if (const int length = break_length(p); length > 0) {
      if (open_brackets_ == 0) return scan_newline(p, p + length);
      p += length;
    } else if (*p == '\\' && break_length(p + 1) > 0) {
      p += 1 + break_length(p + 1);
    } else {
      break;
    }
  }
  if (p == end_) {
    if (token_.kind != Token::kNewline && open_brackets_ == 0) return scan_newline(p, p);
    // Points at the last line, and not below it.
    const char* last = begin_ + absl::StripTrailingAsciiWhitespace(between(begin_, p)).size();
    return emit(Token::kEnd, last, last);
  }
  if (is_digit(*p) || (*p == '.' && is_digit(p[1]))) return scan_number(p);
  if (*p == '%' && dialect_ == Dialect::kText) return scan_value(p);
  if (is_quote(*p)) return scan_string(p, p);
  if (*p == 'r' && is_quote(p[1])) return scan_string(p, p + 1);
  const char* name_end = skip_name(p, end_);
  name_end == p ? scan_symbol(p) : emit(Token::kName, p, name_end);
}

void Lexer::scan_newline(const char* line_end, const char* next) {
  while (true) {
    const char* first = skip_comment(skip_blanks(next), end_);
    if (break_length(first) == 0) {
      emit(Token::kNewline, first == end_ ? end_ : next, first);
      token_.offset = line_end - begin_;
      return;
    }
    next = first + break_length(first);
  }
}

void Lexer::scan_number(const char* start) {
  Token::Kind kind = Token::kInteger;
  const char* p = skip_digits(start);
  if (*start == '0' && absl::ascii_tolower(start[1]) == 'x' && absl::ascii_isxdigit(start[2])) {
    for (p = start + 2; absl::ascii_isxdigit(*p);) ++p;
  } else {
    const char* integer_end = p;
    if (*p == '.') p = skip_digits(p + 1);
    if (*p == 'e' || *p == 'E') {
      const char* exponent = p + (p[1] == '+' || p[1] == '-' ? 2 : 1);
      if (is_digit(*exponent)) p = skip_digits(exponent);
    }
    if (p != integer_end) kind = Token::kFloat;
  }
  if (skip_name(p, end_) != p) return fail(start, "the number is malformed");
  emit(kind, start, p);
}

void Lexer::scan_value(const char* start) {
  const char* p = start[1] == '"' ? skip_string(start + 1, end_) : skip_name(start + 1, end_);
  if (!p) return fail(start + 1, "the string is not closed");
  if (p == start + 1) return fail(start, "found '%' alone, expected a name or a number after it");
  if (*p == '~' && is_digit(p[1])) p = skip_digits(p + 1);
  emit(Token::kValue, start, p);
}

void Lexer::scan_string(const char* start, const char* quote) {
  const char* end = skip_string(quote, end_);
  end ? emit(Token::kString, start, end) : fail(start, "the string is not closed");
}

void Lexer::scan_symbol(const char* start) {
  const char* p = start + 1;
  switch (*start) {
    case '(':
    case '[':
      ++open_brackets_;
      break;
    case ')':
    case ']':
      if (open_brackets_ > 0) --open_brackets_;
      break;
    case '{':
    case '}':
    case ',':
    case ':':
    case ';':
    case '?':
    case '~':
      break;
    case '.':
      if (p[0] == '.' && p[1] == '.') p += 2;
      break;
    case '-':
      if (*p == '>' || *p == '=') ++p;
      break;
    case '*':
    case '/':
    case '<':
    case '>':
      if (*p == *start) ++p;
      [[fallthrough]];
    case '+':
    case '%':
    case '@':
    case '&':
    case '|':
    case '^':
    case '=':
    case '!':
      if (*p == '=') ++p;
      break;
    default:
      return fail(start, nullptr);
  }
  emit(Token::kSymbol, start, p);
}

absl::Status Lexer::expected(absl::string_view what) const {
  if (!at(Token::kInvalid)) {
    return source_->error(token_.offset, "found ", describe(token_), ", expected ", what);
  }
  if (problem_) return source_->error(token_.offset, problem_);
  const char* end = next_ + 1;
  while (end - next_ < 4 && (*end & 0xC0) == 0x80) ++end;
  return source_->error(token_.offset, "found the stray character ", quote(between(next_, end)),
                        ", expected ", what);
}

absl::Status Lexer::expected_spelling(absl::string_view spelling) const {
  return expected(absl::StrCat("'", spelling, "'"));
}

}  // namespace coco::internal
