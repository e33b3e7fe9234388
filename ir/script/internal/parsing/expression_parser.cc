#include "coco/ir/script/internal/parsing/expression_parser.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"

namespace coco::internal::script {
namespace {

template <size_t Size>
bool is_one_of(absl::string_view text, const absl::string_view (&words)[Size]) {
  // The first letter settles nearly every word, without a call to memcmp.
  return std::any_of(words, words + Size, [&](absl::string_view word) {
    return word.size() == text.size() && word[0] == text[0] && word == text;
  });
}

constexpr absl::string_view kMissingKeywords[] = {
    "as",     "assert", "async",  "await",    "class", "del", "except", "finally", "from",
    "global", "import", "lambda", "nonlocal", "raise", "try", "with",   "yield"};
constexpr absl::string_view kKeywords[] = {"and",  "break", "continue", "def",    "elif",
                                           "else", "for",   "if",       "in",     "is",
                                           "not",  "or",    "pass",     "return", "while"};

bool is_keyword(absl::string_view name) {
  if (name.size() < 2 || !absl::ascii_islower(name[1])) return false;
  if (!absl::ascii_islower(name[0])) return is_one_of(name, {"None", "True", "False"});
  return is_one_of(name, kKeywords) || is_one_of(name, kMissingKeywords);
}

// As in Python. `**` binds tighter still, and to the right.
enum Precedence { kNone, kEither, kBoth, kNegation, kComparison, kOr, kXor, kAnd, kSum, kProduct };

Precedence precedence_of(const Token& token) {
  if (token.kind == Token::kName) {
    if (is_one_of(token.text, {"in", "is", "not"})) return kComparison;
    return token.is("and") ? kBoth : token.is("or") ? kEither : kNone;
  }
  if (token.kind != Token::kSymbol) return kNone;
  if (is_one_of(token.text, {"+", "-"})) return kSum;
  if (is_one_of(token.text, {"*", "/", "//", "%", "@"})) return kProduct;
  if (is_one_of(token.text, {"<", "<=", ">", ">=", "==", "!="})) return kComparison;
  return token.is("&") ? kAnd : token.is("^") ? kXor : token.is("|") ? kOr : kNone;
}

// Puts `inner` into a new node, as its first child.
void wrap(Expression& inner, Expression::Kind kind, size_t offset, absl::string_view text = {}) {
  Expression outer{kind, offset, text};
  outer.children.reserve(2);
  outer.children.push_back(std::move(inner));
  inner = std::move(outer);
}

Expression& add_child(Expression& parent, const Token& prefix) {
  return parent.children.emplace_back(
      Expression{Expression::kName, 0, {}, {}, {}, prefix.text, prefix.offset});
}

void mark_as_condition(Expression& expression) {
  expression.is_condition = true;
  if (expression.kind != Expression::kLogic && expression.kind != Expression::kConditional) return;
  for (Expression& child : expression.children) {
    if (!child.is_condition) mark_as_condition(child);
  }
}

// Each method fills in `out`, and leaves its prefix alone. Results are not returned, to keep the
// frames of this recursion small.
class ExpressionParser {
 public:
  explicit ExpressionParser(Lexer& lexer) : lexer_(lexer) {}

  absl::Status expression(Expression& out) {
    const absl::string_view prefix = std::exchange(out.prefix, {});
    const size_t prefix_offset = out.prefix_offset;
    COCO_RETURN_IF_ERROR(binary(out, kEither));
    if (lexer_.at("if")) COCO_RETURN_IF_ERROR(conditional(out));
    out.prefix = prefix;
    out.prefix_offset = prefix_offset;
    return absl::OkStatus();
  }

  // An element of a tuple, a list or a call, which may be starred.
  absl::Status element(Expression& parent) {
    return expression(add_child(parent, lexer_.at("*") ? lexer_.take() : Token()));
  }

  absl::Status loop_target(Expression& out) {
    COCO_RETURN_IF_ERROR(binary(out, kOr));
    if (lexer_.at(",")) wrap(out, Expression::kTuple, out.offset);
    while (lexer_.accept(",") && !lexer_.at("in"))
      COCO_RETURN_IF_ERROR(binary(add_child(out, Token()), kOr));
    COCO_RETURN_IF_ERROR(check_target(lexer_.source(), out));
    return lexer_.expect("in");
  }

 private:
  // From the first `if`.
  absl::Status conditional(Expression& out) {
    wrap(out, Expression::kConditional, lexer_.token().offset);
    while (lexer_.accept("if")) {
      COCO_RETURN_IF_ERROR(condition(add_child(out, Token())));
      COCO_RETURN_IF_ERROR(lexer_.expect("else"));
      COCO_RETURN_IF_ERROR(binary(add_child(out, Token()), kEither));
    }
    return absl::OkStatus();
  }

  absl::Status condition(Expression& out) {
    COCO_RETURN_IF_ERROR(binary(out, kEither));
    mark_as_condition(out);
    return absl::OkStatus();
  }

  absl::Status negation(Expression& out) {
    const Nesting nesting(lexer_);
    COCO_RETURN_IF_ERROR(nesting.check());
    const Token op = lexer_.take();
    COCO_RETURN_IF_ERROR(binary(out, kNegation));
    mark_as_condition(out);
    wrap(out, Expression::kUnary, op.offset, op.text);
    return absl::OkStatus();
  }

  absl::Status binary(Expression& out, int weakest) {
    COCO_RETURN_IF_ERROR(weakest <= kNegation && lexer_.at("not") ? negation(out) : unary(out));
    for (Precedence level = precedence_of(lexer_.token()); level >= weakest;
         level = precedence_of(lexer_.token())) {
      wrap(out,
           level > kComparison    ? Expression::kChain
           : level == kComparison ? Expression::kComparison
                                  : Expression::kLogic,
           out.offset);
      while (precedence_of(lexer_.token()) == level) {
        COCO_RETURN_IF_ERROR(right_operand(out, level + 1));
      }
    }
    return absl::OkStatus();
  }

  absl::Status right_operand(Expression& chain, int weakest) {
    const Nesting nesting(lexer_);
    Token op = lexer_.take();
    if (op.is("not")) {
      COCO_RETURN_IF_ERROR(lexer_.expect("in"));
      op.text = "not in";
    } else if (op.is("is") && lexer_.accept("not")) {
      op.text = "is not";
    }
    Expression& operand = add_child(chain, Token());
    COCO_RETURN_IF_ERROR(binary(operand, weakest));
    operand.prefix = op.text;
    operand.prefix_offset = op.offset;
    return absl::OkStatus();
  }

  absl::Status unary(Expression& out) {
    const Nesting nesting(lexer_);
    COCO_RETURN_IF_ERROR(nesting.check());
    if (lexer_.at("-") || lexer_.at("+") || lexer_.at("~")) {
      const Token op = lexer_.take();
      COCO_RETURN_IF_ERROR(unary(out));
      wrap(out, Expression::kUnary, op.offset, op.text);
      return absl::OkStatus();
    }
    COCO_RETURN_IF_ERROR(atom(out));
    COCO_RETURN_IF_ERROR(suffixes(out));
    if (!lexer_.at("**")) return absl::OkStatus();
    wrap(out, Expression::kChain, out.offset);
    return right_operand(out, kProduct + 1);
  }

  absl::Status atom(Expression& out) {
    out.offset = lexer_.token().offset;
    out.kind = Expression::kLiteral;
    if (lexer_.at(Token::kInteger)) return literal(out, lexer_.take_integer());
    if (lexer_.at(Token::kFloat)) return literal(out, lexer_.take_float<double>());
    if (lexer_.at(Token::kString)) return literal(out, lexer_.take_string());
    if (lexer_.at("True") || lexer_.at("False"))
      return literal<bool>(out, lexer_.take().is("True"));
    if (lexer_.accept("None")) return absl::OkStatus();
    if (lexer_.accept("[")) {
      out.kind = Expression::kList;
      return elements("]", [&] {
        COCO_RETURN_IF_ERROR(element(out));
        const bool is_alone = out.children.size() == 1 && out.children[0].prefix.empty();
        return is_alone && lexer_.accept("for") ? comprehension(out) : absl::OkStatus();
      });
    }
    if (lexer_.accept("(")) return parenthesised(out);
    if (lexer_.at("{")) return lacks("dicts or sets");
    out.kind = Expression::kName;
    COCO_ASSIGN_OR_RETURN(const Token name, take_identifier(lexer_, "an expression"));
    out.text = name.text;
    return absl::OkStatus();
  }

  template <class T>
  static absl::Status literal(Expression& out, absl::StatusOr<T> value) {
    if (!value.ok()) return value.status();
    out.literal = *std::move(value);
    return absl::OkStatus();
  }

  // From after the `for` to before the bracket.
  absl::Status comprehension(Expression& out) {
    out.kind = Expression::kComprehension;
    COCO_RETURN_IF_ERROR(loop_target(add_child(out, Token())));
    COCO_RETURN_IF_ERROR(binary(add_child(out, Token()), kEither));
    if (lexer_.accept("if")) COCO_RETURN_IF_ERROR(condition(add_child(out, Token())));
    if (lexer_.at("for") || lexer_.at("if"))
      return lacks("comprehensions with a second 'for' or 'if'");
    return lexer_.at("]") ? absl::OkStatus() : unexpected(lexer_, "']'");
  }

  absl::Status parenthesised(Expression& out) {
    out.kind = Expression::kTuple;
    bool has_comma = false;
    COCO_RETURN_IF_ERROR(elements(")", [&] {
      absl::Status status = element(out);
      has_comma |= lexer_.at(",");
      return status;
    }));
    if (!has_comma && out.children.size() == 1 && out.children[0].prefix.empty()) {
      std::vector<Expression> children = std::move(out.children);
      out = std::move(children[0]);
    }
    return absl::OkStatus();
  }

  template <class Item>
  absl::Status elements(absl::string_view close, Item item) {
    while (!lexer_.accept(close)) {
      COCO_RETURN_IF_ERROR(item());
      if (lexer_.accept(",") || lexer_.at(close)) continue;
      if (lexer_.at("for")) return lacks("generators; write [a for b in c]");
      return unexpected(lexer_, absl::StrCat("',' or '", close, "'"));
    }
    return absl::OkStatus();
  }

  // Recursive, so that the tree's depth counts as nesting.
  absl::Status suffixes(Expression& out) {
    if (!lexer_.at("(") && !lexer_.at(".") && !lexer_.at("[")) return absl::OkStatus();
    const Nesting nesting(lexer_);
    COCO_RETURN_IF_ERROR(nesting.check());
    const Token opener = lexer_.take();
    if (opener.is(".")) {
      if (!lexer_.at(Token::kName)) return lexer_.expected("a name");
      const Token name = lexer_.take();
      wrap(out, Expression::kMember, name.offset, name.text);
    } else if (opener.is("(")) {
      wrap(out, Expression::kCall, out.offset);
      COCO_RETURN_IF_ERROR(elements(")", [&] { return argument(out); }));
    } else {
      wrap(out, Expression::kSubscript, opener.offset);
      COCO_RETURN_IF_ERROR(indices(add_child(out, Token())));
    }
    return suffixes(out);
  }

  // From after the bracket. With a comma, they are a tuple.
  absl::Status indices(Expression& out) {
    COCO_RETURN_IF_ERROR(index(out));
    if (!lexer_.accept(",")) return lexer_.expect("]");
    wrap(out, Expression::kTuple, out.offset);
    return elements("]", [&] { return index(add_child(out, Token())); });
  }

  absl::Status index(Expression& out) {
    out.offset = lexer_.token().offset;
    out.kind = lexer_.at("...") ? Expression::kEllipsis : Expression::kLiteral;
    if (lexer_.accept("...")) return absl::OkStatus();
    if (!lexer_.at(":")) COCO_RETURN_IF_ERROR(expression(out));
    if (!lexer_.at(":")) return absl::OkStatus();
    wrap(out, Expression::kSlice, out.offset);
    while (out.children.size() < 3) {
      Expression& part = add_child(out, Token());
      part.kind = Expression::kLiteral;
      part.offset = lexer_.token().offset;
      if (lexer_.accept(":") && !lexer_.at(":") && !lexer_.at(",") && !lexer_.at("]"))
        COCO_RETURN_IF_ERROR(expression(part));
    }
    return absl::OkStatus();
  }

  absl::Status argument(Expression& call) {
    if (lexer_.at("**")) return lacks("'**' arguments");
    if (lexer_.at(Token::kName) && lexer_.peek().is("=")) {
      const Token keyword = lexer_.take();
      lexer_.take();
      return expression(add_child(call, keyword));
    }
    const absl::string_view before = call.children.back().prefix;
    if (!before.empty() && before != "*") {
      return lexer_.source().error(lexer_.token().offset,
                                   "a positional argument follows a keyword argument");
    }
    return element(call);
  }

  absl::Status lacks(absl::string_view what) const {
    return lexer_.source().error(lexer_.token().offset, "script has no ", what);
  }

  Lexer& lexer_;
};

}  // namespace

absl::Status parse_expression(Lexer& lexer, Expression& out) {
  return ExpressionParser(lexer).expression(out);
}

absl::Status parse_expressions(Lexer& lexer, Expression& out) {
  COCO_RETURN_IF_ERROR(parse_expression(lexer, out));
  if (lexer.at(",")) wrap(out, Expression::kTuple, out.offset);
  while (lexer.accept(",") && !lexer.at(Token::kNewline) && !lexer.at("=") && !lexer.at(":")) {
    COCO_RETURN_IF_ERROR(ExpressionParser(lexer).element(out));
  }
  return absl::OkStatus();
}

absl::Status parse_condition(Lexer& lexer, Expression& out) {
  COCO_RETURN_IF_ERROR(parse_expression(lexer, out));
  mark_as_condition(out);
  return absl::OkStatus();
}

absl::Status parse_loop_target(Lexer& lexer, Expression& out) {
  return ExpressionParser(lexer).loop_target(out);
}

absl::Status check_target(const Source& source, const Expression& target) {
  if (target.kind == Expression::kSubscript) {
    return source.error(
        target.offset,
        "script has no assignment to an index; make a new value with Where, ScatterND or Concat");
  }
  const bool is_group = target.kind == Expression::kTuple || target.kind == Expression::kList;
  if (!target.prefix.empty() ||
      (!is_group && (target.kind != Expression::kName || target.text == "self"))) {
    return source.error(target.offset,
                        "cannot assign to this, expected a name or a tuple of names");
  }
  for (const Expression& child : target.children) COCO_RETURN_IF_ERROR(check_target(source, child));
  return absl::OkStatus();
}

absl::StatusOr<Token> take_identifier(Lexer& lexer, absl::string_view what) {
  if (!lexer.at(Token::kName) || is_keyword(lexer.token().text)) return unexpected(lexer, what);
  return lexer.take();
}

absl::Status unexpected(const Lexer& lexer, absl::string_view expected) {
  const Token& token = lexer.token();
  if (token.kind != Token::kName || !is_one_of(token.text, kMissingKeywords))
    return lexer.expected(expected);
  const char* hint = is_one_of(token.text, {"import", "from"}) ? "; every op is there by name" : "";
  return lexer.source().error(token.offset, "script has no '", token.text, "'", hint);
}

}  // namespace coco::internal::script
