#ifndef COCO_IR_TEXT_INTERNAL_PARSING_SCHEMA_PARSER_H_
#define COCO_IR_TEXT_INTERNAL_PARSING_SCHEMA_PARSER_H_

#include "absl/status/statusor.h"
#include "coco/core/internal/file.h"
#include "coco/ir/module/schema.h"
#include "coco/ir/text/internal/lexing/lexer.h"

namespace coco::internal {

// "(x: f32[N], scale: float = 2.0) -> (f32[N])". The results are optional.
absl::StatusOr<FunctionSchema> parse_schema(Lexer& lexer, const SharedBytes* weights);

// "none", "true", "3", "0.5", a string, a tensor, or a tuple of these in parentheses.
absl::StatusOr<StackValue> parse_stack_value(Lexer& lexer, const SharedBytes* weights);

}  // namespace coco::internal

#endif  // COCO_IR_TEXT_INTERNAL_PARSING_SCHEMA_PARSER_H_
