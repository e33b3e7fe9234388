// Parses definitions.
#include "coco/ir/script/internal/parsing/syntax.h"

#include <utility>

#include "absl/container/flat_hash_set.h"
#include "coco/core/internal/text/name_list.h"
#include "coco/ir/script/internal/parsing/expression_parser.h"
#include "coco/ir/script/internal/parsing/statement_parser.h"
#include "coco/ir/text/internal/parsing/type_parser.h"

namespace coco::internal::script {
namespace {

class Parser {
 public:
  explicit Parser(const Source& source)
      : source_(source), lexer_(source, Lexer::Dialect::kScript) {}

  absl::StatusOr<std::vector<Def>> file() {
    if (!lexer_.at(Token::kNewline)) return lexer_.expected("'def'");
    StatementParser statements(lexer_);
    if (lexer_.accept(Token::kString)) COCO_RETURN_IF_ERROR(statements.end_line());
    std::vector<Def> defs;
    while (!lexer_.at(Token::kEnd)) {
      if (lexer_.at("@")) return refuse("script has no decorators");
      if (!lexer_.accept("def")) return unexpected(lexer_, "'def'");
      COCO_RETURN_IF_ERROR(header(defs.emplace_back()));
      COCO_RETURN_IF_ERROR(statements.body(defs.back()));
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
      COCO_RETURN_IF_ERROR(
          parse_expression(lexer_, formal.default_value.emplace(Expression{Expression::kName, 0})));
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

  const Source& source_;
  Lexer lexer_;
  absl::flat_hash_set<absl::string_view> formal_names_;
};

}  // namespace

const Expression* extended_name(const Expression& expression) {
  if (expression.kind != Expression::kCall || expression.children.size() != 2) return nullptr;
  const Expression& callee = expression.children[0];
  if (callee.kind != Expression::kMember || (callee.text != "append" && callee.text != "extend") ||
      !expression.children[1].prefix.empty()) {
    return nullptr;
  }
  const Expression& owner = callee.children[0];
  return owner.kind == Expression::kName && owner.text != "self" ? &owner : nullptr;
}

absl::StatusOr<std::vector<Def>> parse(const Source& source) { return Parser(source).file(); }

}  // namespace coco::internal::script
