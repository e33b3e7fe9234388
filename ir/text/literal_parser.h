// Reads what literal_printer.h writes.
#ifndef COCO_IR_TEXT_LITERAL_PARSER_H_
#define COCO_IR_TEXT_LITERAL_PARSER_H_

#include <memory>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "coco/ir/graph/attribute.h"
#include "coco/ir/text/lexer.h"

namespace coco::internal {

// The bytes that a tensor such as "f32[64]{@4096+256}" borrows, by offset and size.
struct Weights {
  absl::string_view bytes;
  std::shared_ptr<const void> owner;
};

// "f32[2]{1.0, -0.5}".
absl::StatusOr<Tensor> parse_tensor(Lexer& lexer, const Weights* weights = nullptr);
// The same, from the brace on.
absl::StatusOr<Tensor> parse_elements(Lexer& lexer, const Type& type,
                                      const Weights* weights = nullptr);

// "none", "true", "3", "0.5", a string, a type, a tensor, or a list of these in brackets.
absl::StatusOr<Attribute> parse_attribute(Lexer& lexer, const Weights* weights = nullptr);

}  // namespace coco::internal

#endif  // COCO_IR_TEXT_LITERAL_PARSER_H_
