// Parses definitions and statements.
#include "coco/ir/script/internal/parsing/syntax.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "coco/core/internal/text/name_list.h"
#include "coco/ir/script/internal/parsing/expression_parser.h"
#include "coco/ir/text/internal/parsing/type_parser.h"

namespace coco::internal::script {
namespace {

// Without the indentation that the source gave it, as Python's inspect.cleandoc.
std::string clean_doc_string(absl::string_view text, absl::string_view indent) {
  std::string cleaned;
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    if (absl::StartsWith(line, indent)) line.remove_prefix(indent.size());
    absl::StrAppend(&cleaned, absl::StripTrailingAsciiWhitespace(line), "\n");
  }
  return std::string(absl::StripAsciiWhitespace(cleaned));
}

class Parser {
 public:
  explicit Parser(const Source& source)
      : source_(source), lexer_(source, Lexer::Dialect::kScript) {}

  absl::StatusOr<std::vector<Def>> file() {
    if (!lexer_.at(Token::kNewline)) return lexer_.expected("'def'");
    // The whole script may be indented, as in a C++ string.
    margin_ = lexer_.take().text;
    if (lexer_.accept(Token::kString)) COCO_RETURN_IF_ERROR(next_line(margin_).status());
    std::vector<Def> defs;
    while (!lexer_.at(Token::kEnd)) {
      if (lexer_.at("@")) return refuse("script has no decorators");
      if (!lexer_.accept("def")) return unexpected(lexer_, "'def'");
      COCO_RETURN_IF_ERROR(header(defs.emplace_back()));
      COCO_RETURN_IF_ERROR(body(defs.back()));
    }
    return defs;
  }

 private:
  template <class... Pieces>
  absl::Status refuse(const Pieces&... pieces) const {
    return source_.error(lexer_.token().offset, pieces...);
  }

  absl::Status header(Def& def) {
    COCO_ASSIGN_OR_RETURN(const Token name, take_identifier(lexer_, "the function's name"));
    def.name = name.text;
    def.offset = name.offset;
    COCO_RETURN_IF_ERROR(lexer_.expect("("));
    formal_names_.clear();
    bool is_keyword_only = false;
    COCO_RETURN_IF_ERROR(parse_list(lexer_, ")", [&] {
      if (def.formals.empty() && !def.takes_self && !is_keyword_only && lexer_.accept("self")) {
        def.takes_self = true;
        return absl::OkStatus();
      }
      if (lexer_.at("**") || (lexer_.at("*") && !lexer_.peek().is(",")))
        return refuse("script has no *args or **kwargs");
      if (is_keyword_only || !lexer_.accept("*")) return formal(def, is_keyword_only);
      is_keyword_only = true;
      return absl::OkStatus();
    }));
    if (lexer_.accept("->")) COCO_RETURN_IF_ERROR(results(def));
    return lexer_.expect(":");
  }

  absl::Status formal(Def& def, bool is_keyword_only) {
    if (lexer_.at("self")) return refuse("'self' can only be the first argument");
    COCO_ASSIGN_OR_RETURN(const Token name, take_identifier(lexer_, "an argument's name"));
    if (!formal_names_.insert(name.text).second) {
      return source_.error(name.offset, "two arguments are named '", name.text, "'");
    }
    Formal formal{name.text, name.offset, {}, std::nullopt};
    if (lexer_.accept(":")) {
      if (lexer_.at("str") && !is_keyword_only)
        return refuse("only an argument after '*' can be a str");
      COCO_ASSIGN_OR_RETURN(formal.type, annotation());
    }
    if (lexer_.accept("=")) {
      COCO_ASSIGN_OR_RETURN(formal.default_value, parse_expression(lexer_));
    }
    def.formals.push_back(std::move(formal));
    if (!is_keyword_only) ++def.num_positional;
    return absl::OkStatus();
  }

  absl::StatusOr<StackType> annotation() {
    using Kind = StackValue::Kind;
    for (const Kind kind : {Kind::kBool, Kind::kInt, Kind::kFloat, Kind::kString, Kind::kTensor}) {
      const bool is_named = lexer_.at(name_at(enum_names(kind), static_cast<size_t>(kind)));
      if (!is_named || lexer_.peek().is("[")) continue;
      lexer_.take();
      return StackType(kind);
    }
    if (!starts_type(lexer_.token())) {
      return lexer_.expected("a type such as Tensor, f32[N,3], int, float or bool");
    }
    COCO_ASSIGN_OR_RETURN(Type type, parse_type(lexer_));
    return StackType(std::move(type));
  }

  absl::Status results(Def& def) {
    const auto one = [&]() -> absl::Status {
      COCO_ASSIGN_OR_RETURN(def.results.emplace_back(), annotation());
      return absl::OkStatus();
    };
    if (lexer_.accept("(")) return parse_list(lexer_, ")", one);
    if (!lexer_.accept("tuple") && !lexer_.accept("Tuple")) return one();
    COCO_RETURN_IF_ERROR(lexer_.expect("["));
    return parse_list(lexer_, "]", one);
  }

  absl::Status body(Def& def) {
    absl::string_view indent = margin_;
    const bool is_one_line = !lexer_.at(Token::kNewline);
    if (!is_one_line) {
      indent = lexer_.take().text;
      if (lexer_.at(Token::kEnd) || absl::StartsWith(margin_, indent))
        return lexer_.expected("an indented body");
      if (!absl::StartsWith(indent, margin_)) return ambiguous_indentation();
    }
    for (bool is_first = true;; is_first = false) {
      if (!def.body.empty() && def.body.back().is_return)
        return refuse("this line comes after 'return', so it never runs");
      if (is_first && lexer_.at(Token::kString) && lexer_.peek().kind == Token::kNewline) {
        COCO_ASSIGN_OR_RETURN(const std::string text, lexer_.take_string());
        def.doc_string = clean_doc_string(text, indent);
      } else if (!lexer_.accept("pass")) {
        COCO_RETURN_IF_ERROR(statement(def));
      }
      COCO_ASSIGN_OR_RETURN(const bool goes_on, next_line(indent));
      if (!goes_on) return absl::OkStatus();
    }
  }

  // Ends a line. Says whether the next is in the body that has this indentation.
  absl::StatusOr<bool> next_line(absl::string_view indent) {
    if (!lexer_.at(Token::kNewline)) return unexpected(lexer_, "the end of the line");
    const absl::string_view found = lexer_.take().text;
    if (lexer_.at(Token::kEnd) || found == margin_) return false;
    if (found == indent) return true;
    if (absl::StartsWith(found, indent))
      return refuse("this line is indented more than the one before");
    if (absl::StartsWith(indent, found))
      return refuse("this line's indentation matches no line before it");
    return ambiguous_indentation();
  }

  absl::Status ambiguous_indentation() const {
    return refuse(
        "the indentation is ambiguous: this line and the one before mix tabs and spaces "
        "differently");
  }

  absl::Status statement(Def& def) {
    if (lexer_.at("def")) return refuse("script has no 'def' inside a function");
    const size_t start = lexer_.token().offset;
    const bool is_return = lexer_.accept("return");
    Statement statement{is_return, std::nullopt, {Expression::kLiteral, start}};
    if (!is_return || !lexer_.at(Token::kNewline)) {
      COCO_ASSIGN_OR_RETURN(statement.value, parse_expressions(lexer_));
    }
    if (!is_return && lexer_.at(Token::kSymbol) && absl::EndsWith(lexer_.token().text, "=")) {
      COCO_RETURN_IF_ERROR(assignment(statement));
    }
    def.body.push_back(std::move(statement));
    return absl::OkStatus();
  }

  // So far, the statement's value is what stands on the left.
  absl::Status assignment(Statement& statement) {
    const Token sign = lexer_.take();
    COCO_RETURN_IF_ERROR(check_target(statement.value));
    statement.target = std::move(statement.value);
    COCO_ASSIGN_OR_RETURN(statement.value, parse_expressions(lexer_));
    if (sign.is("=")) return absl::OkStatus();

    // x += y is x = x + y.
    statement.value.prefix = sign.text.substr(0, sign.text.size() - 1);
    statement.value.prefix_offset = sign.offset;
    Expression chain{Expression::kChain, statement.target->offset};
    chain.children.push_back(*statement.target);
    chain.children.push_back(std::move(statement.value));
    statement.value = std::move(chain);
    return absl::OkStatus();
  }

  absl::Status check_target(const Expression& target) const {
    const bool is_group = target.kind == Expression::kTuple || target.kind == Expression::kList;
    if (!target.prefix.empty() ||
        (!is_group && (target.kind != Expression::kName || target.text == "self"))) {
      return source_.error(target.offset,
                           "cannot assign to this, expected a name or a tuple of names");
    }
    for (const Expression& child : target.children) COCO_RETURN_IF_ERROR(check_target(child));
    return absl::OkStatus();
  }

  const Source& source_;
  Lexer lexer_;
  absl::string_view margin_;
  absl::flat_hash_set<absl::string_view> formal_names_;
};

}  // namespace

absl::StatusOr<std::vector<Def>> parse(const Source& source) { return Parser(source).file(); }

}  // namespace coco::internal::script
