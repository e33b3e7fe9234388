#include "coco/ir/text/internal/lexing/lexer.h"

#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"

namespace coco::internal {
namespace {

using Dialect = Lexer::Dialect;

// Each token as a letter for its kind, and its text.
std::string tokens_of(const std::string& text, Dialect dialect = Dialect::kScript) {
  const Source source = *Source::create("t", text);
  std::string out;
  for (Lexer lexer(source, dialect); !lexer.at(Token::kEnd); lexer.take()) {
    if (lexer.at(Token::kInvalid)) return out + "!";
    absl::StrAppend(&out, std::string(1, "..LNVIFSO"[lexer.token().kind]), lexer.token().text, "|");
  }
  return out;
}

TEST(Lexer, SplitsTokens) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "L|"},
      {"größe 形", "L|Ngröße|N形|L|"},
      {"1 1_0 0xfF 1. .5 1e-3", "L|I1|I1_0|I0xfF|F1.|F.5|F1e-3|L|"},
      {"a->b//c**d<=e!=f%g", "L|Na|O->|Nb|O//|Nc|O**|Nd|O<=|Ne|O!=|Nf|O%|Ng|L|"},
      {"'a' \"\" '''b\n'c''' r'\\''", "L|S'a'|S\"\"|S'''b\n'c'''|Sr'\\''|L|"},
      {"  a # c\n\n # d\n\tb\n  ", "L  |Na|L\t|Nb|L|"},
      {"\xEF\xBB\xBF"
       "a \r\n\r\n b\r\n",
       "L|Na|L |Nb|L|"},
      {"(a,\n b) \\\n c", "L|O(|Na|O,|Nb|O)|Nc|L|"},
      {"a 'b\n'", "L|Na|!"},
      {"# a\rb\r c", "L|Nb|L |Nc|L|"},
      {"12ab", "L|!"},
      {"a\xC2\xA0", "L|Na|!"},
  };
  for (const auto& [text, tokens] : cases) EXPECT_EQ(tokens_of(text), tokens) << text;
  EXPECT_EQ(tokens_of(R"(%0 %x~1,%"a\"b"~2)", Dialect::kText), R"(L|V%0|V%x~1|O,|V%"a\"b"~2|L|)");
}

TEST(Lexer, DecodesStrings) {
  const std::pair<std::string, std::string> cases[] = {
      {R"("a\n\t\\\"\x41b\u00e9\101")", "a\n\t\\\"AbéA"},
      {"'''a\r\nb\\\r\nc'''", "a\nbc"},
      {R"(r'\n')", "\\n"},
      {R"('\sum')", "\\sum"},
  };
  for (const auto& [text, contents] : cases) {
    const Source source = *Source::create("t", text);
    Lexer lexer(source, Dialect::kScript);
    lexer.take();
    EXPECT_EQ(*lexer.take_string(), contents);
  }
}

TEST(Source, LinesTheCaretUp) {
  const Source source = *Source::create("a.py", "x\r\n\té形 \x1B y \r\n");
  EXPECT_EQ(source.error(source.text().find('y'), "no").message(),
            "a.py:2:7: error: no\n\té形 ? y\n\t      ^");
}

TEST(Source, ShortensLongLines) {
  const Source source = *Source::create("a", std::string(1000, 'x'));
  EXPECT_EQ(
      source.diagnostic(500, "note", "here"),
      "a:1:501: note: here\n..." + std::string(200, 'x') + "...\n" + std::string(103, ' ') + "^");
}

TEST(Source, NamesWideEncodings) {
  const auto message = [](const std::string& text) {
    return std::string(Source::create("a", text).status().message());
  };
  EXPECT_EQ(message({'\xFF', '\xFE', 'x', 0}), "a:1:1: error: the text is UTF-16, expected UTF-8");
  EXPECT_EQ(message({0, 'x', 0, 'y'}), "a:1:1: error: the text is UTF-16, expected UTF-8");
  EXPECT_EQ(message({'x', 0, 0, 0}), "a:1:1: error: the text is UTF-32, expected UTF-8");
}

}  // namespace
}  // namespace coco::internal
