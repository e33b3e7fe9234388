// What text says of an op or a value besides its meaning: names, places and metadata.
#ifndef COCO_IR_TEXT_INTERNAL_PARSING_NOTES_PARSER_H_
#define COCO_IR_TEXT_INTERNAL_PARSING_NOTES_PARSER_H_

#include "absl/status/statusor.h"
#include "coco/ir/graph/op.h"
#include "coco/ir/text/internal/lexing/lexer.h"

namespace coco::internal {

// What follows the word `at`: "net.py:3:7, stem".
absl::StatusOr<Location> parse_location(Lexer& lexer);

// Reads `meta {"key": "value"}`, if that comes next.
absl::Status parse_metadata(Lexer& lexer, Metadata& metadata);

// Reads whichever of `name`, `at` and `meta` come next.
absl::Status parse_notes(Lexer& lexer, Op* op);

}  // namespace coco::internal

#endif  // COCO_IR_TEXT_INTERNAL_PARSING_NOTES_PARSER_H_
