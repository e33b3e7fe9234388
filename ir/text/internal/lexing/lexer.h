// The tokens of both the text form and the script language.
#ifndef COCO_IR_TEXT_INTERNAL_LEXING_LEXER_H_
#define COCO_IR_TEXT_INTERNAL_LEXING_LEXER_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "coco/ir/text/internal/lexing/source.h"

namespace coco::internal {

struct Token {
  enum Kind : uint8_t {
    kEnd,
    kInvalid,  // Lexer::expected() says why.
    // The end of a line and the blank and comment lines after it. Its text is the indentation of
    // the next line. A source starts and ends with one, and there are none inside () or [].
    kNewline,
    kName,     // Keywords too.
    kValue,    // %0, %x, %x~1, %"a b". Not in script, where % is an operator.
    kInteger,  // 12, 1_000, 0xff. A sign is a token of its own.
    kFloat,    // 1.5, 1., .5, 1e-3.
    kString,   // With its quotes: "a", 'a', """a""", r"a".
    kSymbol,   // Python's operators and brackets, '?' and '...'.
  };

  // Whether it is this name or symbol.
  bool is(absl::string_view spelling) const { return text == spelling; }

  Kind kind = kEnd;
  absl::string_view text;
  size_t offset = 0;  // Where a message about it points.
};

// A cursor over the tokens of a source, which must stay in place. It never allocates, and is cheap
// to copy, for looking ahead or coming back.
class Lexer {
 public:
  enum class Dialect : uint8_t { kText, kScript };

  Lexer(const Source& source, Dialect dialect);

  const Source& source() const { return *source_; }
  // The next token that has not been taken.
  const Token& token() const { return token_; }
  bool at(Token::Kind kind) const { return token_.kind == kind; }
  bool at(absl::string_view spelling) const { return token_.is(spelling); }
  // The token after token().
  Token peek() const;

  // Moves on, except from kEnd and kInvalid.
  Token take() {
    const Token taken = token_;
    scan();
    return taken;
  }
  // Takes the token if it is `what`, a kind or a spelling.
  template <class What>
  bool accept(const What& what) {
    if (!at(what)) return false;
    scan();
    return true;
  }
  absl::Status expect(absl::string_view spelling) {
    return accept(spelling) ? absl::OkStatus() : expected_spelling(spelling);
  }
  // Goes on from `offset`, where as many brackets must be open as just after token().
  void seek(size_t offset);

  // "found TOKEN, expected WHAT" at the token, or what makes the token invalid.
  [[gnu::cold]] absl::Status expected(absl::string_view what) const;

  // Each takes a token of its kind and gives its value. A number is negated first if `negative`.
  absl::StatusOr<int64_t> take_integer(bool negative = false);
  absl::StatusOr<uint64_t> take_unsigned();
  // T is float or double. An integer will do.
  template <class T>
  absl::StatusOr<T> take_float();
  absl::StatusOr<std::string> take_string();
  // A name or a string. `what` is for the error.
  absl::StatusOr<std::string> take_name(absl::string_view what);

  // The contents of a string literal, which is a piece of the source.
  absl::StatusOr<std::string> unquote(absl::string_view literal) const;

 private:
  friend class Nesting;

  void scan();
  void scan_newline(const char* line_end, const char* next);
  void scan_number(const char* start);
  void scan_value(const char* start);
  void scan_string(const char* start, const char* quote);
  void scan_symbol(const char* start);
  void emit(Token::Kind kind, const char* start, const char* end);
  void fail(const char* where, const char* problem);
  [[gnu::cold]] absl::Status expected_spelling(absl::string_view spelling) const;

  const Source* source_;
  const char* begin_;
  const char* end_;  // Holds a NUL, at which every scanning loop stops.
  const char* next_;
  Token token_;
  const char* problem_ = nullptr;  // Of an invalid token; null for a stray character.
  size_t open_brackets_ = 0;
  int nesting_ = 0;
  Dialect dialect_;
};

// Counts a level of a recursive parser for as long as it lives.
//
//   const Nesting nesting(lexer);
//   COCO_RETURN_IF_ERROR(nesting.check());
class Nesting {
 public:
  static constexpr int kLimit = 200;

  explicit Nesting(Lexer& lexer) : lexer_(lexer) { ++lexer_.nesting_; }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { --lexer_.nesting_; }

  absl::Status check() const {
    if (lexer_.nesting_ <= kLimit) return absl::OkStatus();
    return lexer_.source().error(lexer_.token().offset,
                                 "the nesting is too deep, expected at most ", kLimit, " levels");
  }

 private:
  Lexer& lexer_;
};

// Parses "ITEM, ITEM CLOSE" with `item`, which returns a Status. The last comma is optional, and
// lines may break between items.
template <class Item>
absl::Status parse_list(Lexer& lexer, absl::string_view close, Item item) {
  while (true) {
    lexer.accept(Token::kNewline);
    if (lexer.accept(close)) return absl::OkStatus();
    COCO_RETURN_IF_ERROR(item());
    lexer.accept(Token::kNewline);
    if (!lexer.accept(",") && !lexer.at(close)) {
      return lexer.expected(absl::StrCat("',' or '", close, "'"));
    }
  }
}

}  // namespace coco::internal

#endif  // COCO_IR_TEXT_INTERNAL_LEXING_LEXER_H_
