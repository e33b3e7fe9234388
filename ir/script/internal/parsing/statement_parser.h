#ifndef COCO_IR_SCRIPT_INTERNAL_PARSING_STATEMENT_PARSER_H_
#define COCO_IR_SCRIPT_INTERNAL_PARSING_STATEMENT_PARSER_H_

#include <vector>

#include "absl/container/inlined_vector.h"
#include "coco/ir/script/internal/parsing/syntax.h"
#include "coco/ir/text/internal/lexing/lexer.h"

namespace coco::internal::script {

// Parses bodies, and follows the indentation from line to line.
class StatementParser {
 public:
  // Takes the newline that a source starts with. The whole script may be indented, as in a C++
  // string.
  explicit StatementParser(Lexer& lexer) : lexer_(lexer), indents_{lexer.take().text} {}

  // From after the colon to the start of the next definition.
  absl::Status body(Def& def) { return suite(def.body, &def.doc_string); }
  // Moves to the next line, which must belong to a suite that is open.
  absl::Status end_line();

 private:
  absl::Status suite(std::vector<Statement>& out, std::string* doc_string = nullptr);
  absl::Status line(std::vector<Statement>& out, std::string* doc_string);
  absl::Status simple(Statement& out);
  absl::Status assignment(Statement& out);
  absl::Status branches(Statement& out);
  absl::Status loop(Statement& out);
  absl::Status clause(Compound& out, bool has_condition);
  absl::Status else_clause(Compound& out);
  // Whether the next line starts with `keyword`, under the statement that is being parsed.
  bool accept_aligned(absl::string_view keyword);
  void note_assigned(const Expression& target);
  absl::Status refuse(absl::string_view problem) const;

  Lexer& lexer_;
  absl::InlinedVector<absl::string_view, 4> indents_;  // Of the open suites, after the margin.
  size_t level_ = 0;                                   // Which of them the next line has.
  Compound* loop_ = nullptr;                           // The innermost.
  size_t returns_ = 0;
};

}  // namespace coco::internal::script

#endif  // COCO_IR_SCRIPT_INTERNAL_PARSING_STATEMENT_PARSER_H_
