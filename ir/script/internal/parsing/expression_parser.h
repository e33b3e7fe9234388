#ifndef COCO_IR_SCRIPT_INTERNAL_PARSING_EXPRESSION_PARSER_H_
#define COCO_IR_SCRIPT_INTERNAL_PARSING_EXPRESSION_PARSER_H_

#include "coco/ir/script/internal/parsing/syntax.h"
#include "coco/ir/text/internal/lexing/lexer.h"

namespace coco::internal::script {

absl::StatusOr<Expression> parse_expression(Lexer& lexer);
// The same, but "a, b" is a tuple.
absl::StatusOr<Expression> parse_expressions(Lexer& lexer);

// Takes a name that is no keyword.
absl::StatusOr<Token> take_identifier(Lexer& lexer, absl::string_view what);

// Lexer::expected, except that a piece of Python which script lacks is refused by name.
absl::Status unexpected(const Lexer& lexer, absl::string_view expected);

}  // namespace coco::internal::script

#endif  // COCO_IR_SCRIPT_INTERNAL_PARSING_EXPRESSION_PARSER_H_
