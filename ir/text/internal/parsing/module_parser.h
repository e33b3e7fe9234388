#ifndef COCO_IR_TEXT_INTERNAL_PARSING_MODULE_PARSER_H_
#define COCO_IR_TEXT_INTERNAL_PARSING_MODULE_PARSER_H_

#include "absl/status/statusor.h"
#include "coco/core/internal/file.h"
#include "coco/ir/text/internal/lexing/lexer.h"
#include "coco/ir/text/module_text.h"

namespace coco::internal {

// A module or a lone graph, to its closing brace. `weights` may be null.
absl::StatusOr<Module> parse_module_body(Lexer& lexer, const LoadOptions& options,
                                         const SharedBytes* weights);

}  // namespace coco::internal

#endif  // COCO_IR_TEXT_INTERNAL_PARSING_MODULE_PARSER_H_
