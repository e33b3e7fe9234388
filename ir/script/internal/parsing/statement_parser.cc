#include "coco/ir/script/internal/parsing/statement_parser.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "coco/ir/script/internal/parsing/expression_parser.h"

namespace coco::internal::script {
namespace {

constexpr absl::string_view kAmbiguousIndentation =
    "the indentation is ambiguous: this line and the one before mix tabs and spaces differently";

// Without the indentation that the source gave it, as Python's inspect.cleandoc.
std::string clean_doc_string(absl::string_view text, absl::string_view indent) {
  std::string cleaned;
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    if (absl::StartsWith(line, indent)) line.remove_prefix(indent.size());
    absl::StrAppend(&cleaned, absl::StripTrailingAsciiWhitespace(line), "\n");
  }
  return std::string(absl::StripAsciiWhitespace(cleaned));
}

// Null for a statement that the next one can follow.
const char* exit_keyword(const Statement& statement) {
  return statement.kind == Statement::kReturn     ? "return"
         : statement.kind == Statement::kBreak    ? "break"
         : statement.kind == Statement::kContinue ? "continue"
                                                  : nullptr;
}

Statement& add_statement(std::vector<Statement>& suite, size_t offset) {
  return suite.emplace_back(Statement{
      Statement::kExpression, offset, std::nullopt, {Expression::kLiteral, offset}, nullptr});
}

}  // namespace

absl::Status StatementParser::refuse(absl::string_view problem) const {
  return lexer_.source().error(lexer_.token().offset, problem);
}

absl::Status StatementParser::end_line() {
  if (!lexer_.at(Token::kNewline)) return unexpected(lexer_, "the end of the line");
  const absl::string_view found = lexer_.take().text;
  level_ = lexer_.at(Token::kEnd)
               ? 0
               : std::find(indents_.begin(), indents_.end(), found) - indents_.begin();
  if (level_ < indents_.size()) return absl::OkStatus();
  if (absl::StartsWith(found, indents_.back()))
    return refuse("this line is indented more than the one before");
  if (absl::StartsWith(indents_.back(), found))
    return refuse("this line's indentation matches no line before it");
  return refuse(kAmbiguousIndentation);
}

absl::Status StatementParser::suite(std::vector<Statement>& out, std::string* doc_string) {
  if (!lexer_.at(Token::kNewline)) return line(out, doc_string);
  const absl::string_view indent = lexer_.take().text;
  if (lexer_.at(Token::kEnd) || absl::StartsWith(indents_.back(), indent))
    return lexer_.expected("an indented body");
  if (!absl::StartsWith(indent, indents_.back())) return refuse(kAmbiguousIndentation);

  const size_t level = indents_.size();
  indents_.push_back(indent);
  for (level_ = level; level_ == level; doc_string = nullptr) {
    if (const char* keyword = out.empty() ? nullptr : exit_keyword(out.back()))
      return refuse(absl::StrCat("this line comes after '", keyword, "', so it never runs"));
    const bool is_if = lexer_.at("if");
    if (is_if || lexer_.at("for") || lexer_.at("while")) {
      const Nesting nesting(lexer_);
      COCO_RETURN_IF_ERROR(nesting.check());
      Statement& statement = add_statement(out, lexer_.token().offset);
      statement.compound = std::make_unique<Compound>();
      COCO_RETURN_IF_ERROR(is_if ? branches(statement) : loop(statement));
    } else {
      COCO_RETURN_IF_ERROR(line(out, doc_string));
    }
  }
  indents_.pop_back();
  return absl::OkStatus();
}

absl::Status StatementParser::line(std::vector<Statement>& out, std::string* doc_string) {
  if (doc_string && lexer_.at(Token::kString) && lexer_.peek().kind == Token::kNewline) {
    COCO_ASSIGN_OR_RETURN(const std::string text, lexer_.take_string());
    *doc_string = clean_doc_string(text, indents_.back());
  } else if (!lexer_.accept("pass")) {
    COCO_RETURN_IF_ERROR(simple(add_statement(out, lexer_.token().offset)));
  }
  return end_line();
}

absl::Status StatementParser::simple(Statement& out) {
  if (lexer_.accept("return")) {
    out.kind = Statement::kReturn;
    ++returns_;
    return lexer_.at(Token::kNewline) ? absl::OkStatus() : parse_expressions(lexer_, out.value);
  }
  if (lexer_.at("def")) return refuse("script has no 'def' inside a function");
  if (lexer_.at("else") || lexer_.at("elif"))
    return refuse(absl::StrCat("this '", lexer_.token().text, "' lines up with no 'if' before it"));
  if (lexer_.at("break") || lexer_.at("continue")) {
    if (!loop_) return refuse(absl::StrCat("'", lexer_.token().text, "' is outside a loop"));
    out.kind = lexer_.take().is("break") ? Statement::kBreak : Statement::kContinue;
    loop_->may_exit |= out.kind == Statement::kBreak;
    return absl::OkStatus();
  }
  COCO_RETURN_IF_ERROR(parse_expressions(lexer_, out.value));
  if (lexer_.at(Token::kSymbol) && absl::EndsWith(lexer_.token().text, "=")) return assignment(out);
  if (const Expression* list = extended_name(out.value)) note_assigned(*list);
  return absl::OkStatus();
}

// So far, the statement's value is what stands on the left.
absl::Status StatementParser::assignment(Statement& out) {
  const Token sign = lexer_.take();
  COCO_RETURN_IF_ERROR(check_target(lexer_.source(), out.value));
  note_assigned(out.value);
  out.kind = sign.is("=") ? Statement::kAssignment : Statement::kUpdate;
  out.target = std::exchange(out.value, {Expression::kLiteral, sign.offset});
  COCO_RETURN_IF_ERROR(parse_expressions(lexer_, out.value));
  if (sign.is("=")) return absl::OkStatus();

  if (out.target->kind != Expression::kName)
    return lexer_.source().error(sign.offset, "'", sign.text, "' needs one name on its left");
  out.value.prefix = sign.text.substr(0, sign.text.size() - 1);
  out.value.prefix_offset = sign.offset;
  Expression chain{Expression::kChain, out.target->offset};
  chain.children.push_back(*out.target);
  chain.children.push_back(std::move(out.value));
  out.value = std::move(chain);
  return absl::OkStatus();
}

absl::Status StatementParser::branches(Statement& out) {
  out.kind = Statement::kIf;
  lexer_.take();
  do {
    COCO_RETURN_IF_ERROR(clause(*out.compound, /*has_condition=*/true));
  } while (accept_aligned("elif"));
  return else_clause(*out.compound);
}

absl::Status StatementParser::loop(Statement& out) {
  out.kind = lexer_.take().is("for") ? Statement::kFor : Statement::kWhile;
  Compound& compound = *out.compound;
  Compound* outer = std::exchange(loop_, &compound);
  if (out.kind == Statement::kFor) {
    COCO_RETURN_IF_ERROR(
        parse_loop_target(lexer_, out.target.emplace(Expression{Expression::kName, 0})));
    note_assigned(*out.target);
  }
  const size_t returns_before = returns_;
  COCO_RETURN_IF_ERROR(clause(compound, /*has_condition=*/out.kind == Statement::kWhile));
  compound.may_exit |= returns_ != returns_before;

  std::vector<absl::string_view>& names = compound.assigned;
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  if (outer) outer->assigned.insert(outer->assigned.end(), names.begin(), names.end());
  loop_ = outer;
  return else_clause(compound);
}

absl::Status StatementParser::clause(Compound& out, bool has_condition) {
  Compound::Clause& added = out.clauses.emplace_back(Compound::Clause{{Expression::kName, 0}, {}});
  COCO_RETURN_IF_ERROR(has_condition ? parse_condition(lexer_, added.head)
                                     : parse_expressions(lexer_, added.head));
  COCO_RETURN_IF_ERROR(lexer_.expect(":"));
  return suite(added.body);
}

absl::Status StatementParser::else_clause(Compound& out) {
  if (!accept_aligned("else")) return absl::OkStatus();
  COCO_RETURN_IF_ERROR(lexer_.expect(":"));
  return suite(out.otherwise);
}

bool StatementParser::accept_aligned(absl::string_view keyword) {
  return level_ + 1 == indents_.size() && lexer_.accept(keyword);
}

void StatementParser::note_assigned(const Expression& target) {
  if (!loop_) return;
  if (target.kind == Expression::kName) loop_->assigned.push_back(target.text);
  for (const Expression& child : target.children) note_assigned(child);
}

}  // namespace coco::internal::script
