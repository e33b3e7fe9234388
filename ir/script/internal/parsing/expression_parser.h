#ifndef COCO_IR_SCRIPT_INTERNAL_PARSING_EXPRESSION_PARSER_H_
#define COCO_IR_SCRIPT_INTERNAL_PARSING_EXPRESSION_PARSER_H_

#include "coco/ir/script/internal/parsing/syntax.h"
#include "coco/ir/text/internal/lexing/lexer.h"

namespace coco::internal::script {

// Each fills in `out`, which is new.
absl::Status parse_expression(Lexer& lexer, Expression& out);
// "a, b" is a tuple.
absl::Status parse_expressions(Lexer& lexer, Expression& out);
absl::Status parse_condition(Lexer& lexer, Expression& out);
// From after a `for` to after its `in`.
absl::Status parse_loop_target(Lexer& lexer, Expression& out);

// Fails unless it can be assigned to.
absl::Status check_target(const Source& source, const Expression& target);

// Takes a name that is no keyword.
absl::StatusOr<Token> take_identifier(Lexer& lexer, absl::string_view what);

// Lexer::expected, except that a piece of Python which script lacks is refused by name.
absl::Status unexpected(const Lexer& lexer, absl::string_view expected);

}  // namespace coco::internal::script

#endif  // COCO_IR_SCRIPT_INTERNAL_PARSING_EXPRESSION_PARSER_H_
