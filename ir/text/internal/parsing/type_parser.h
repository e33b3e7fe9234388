#ifndef COCO_IR_TEXT_INTERNAL_PARSING_TYPE_PARSER_H_
#define COCO_IR_TEXT_INTERNAL_PARSING_TYPE_PARSER_H_

#include <optional>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "coco/ir/graph/type.h"
#include "coco/ir/text/internal/lexing/lexer.h"

namespace coco::internal {

// The element type that is written `name`: "f32", or "?".
std::optional<DType> find_dtype(absl::string_view name);

// Whether a type may start with `token`.
bool starts_type(const Token& token);

// Reads what Type::to_string() writes, such as "f32[N,(H+1)//2]". The result is valid.
absl::StatusOr<Type> parse_type(Lexer& lexer);

}  // namespace coco::internal

#endif  // COCO_IR_TEXT_INTERNAL_PARSING_TYPE_PARSER_H_
