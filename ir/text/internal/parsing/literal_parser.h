// Reads what literal_printer.h writes.
#ifndef COCO_IR_TEXT_INTERNAL_PARSING_LITERAL_PARSER_H_
#define COCO_IR_TEXT_INTERNAL_PARSING_LITERAL_PARSER_H_

#include "absl/status/statusor.h"
#include "coco/core/internal/file.h"
#include "coco/ir/graph/attribute.h"
#include "coco/ir/text/internal/lexing/lexer.h"

namespace coco::internal {

// "f32[2]{1.0, -0.5}", or "f32[64]{@4096+256}", which borrows from `weights` by offset and size.
absl::StatusOr<Tensor> parse_tensor(Lexer& lexer, const SharedBytes* weights = nullptr);
// The same, from the brace on.
absl::StatusOr<Tensor> parse_elements(Lexer& lexer, const Type& type,
                                      const SharedBytes* weights = nullptr);

// Whether such a number comes next, with or without a sign.
bool at_integer(const Lexer& lexer);
bool at_float(const Lexer& lexer);

// "-0.5", "inf" or "nan".
absl::StatusOr<double> parse_double(Lexer& lexer);

// "none", "true", "3", "0.5", a string, a type, a tensor, or a list of these in brackets.
absl::StatusOr<Attribute> parse_attribute(Lexer& lexer, const SharedBytes* weights = nullptr);

}  // namespace coco::internal

#endif  // COCO_IR_TEXT_INTERNAL_PARSING_LITERAL_PARSER_H_
