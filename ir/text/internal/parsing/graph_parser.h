#ifndef COCO_IR_TEXT_INTERNAL_PARSING_GRAPH_PARSER_H_
#define COCO_IR_TEXT_INTERNAL_PARSING_GRAPH_PARSER_H_

#include <memory>

#include "absl/status/statusor.h"
#include "coco/core/internal/file.h"
#include "coco/ir/graph/graph.h"
#include "coco/ir/text/internal/lexing/lexer.h"
#include "coco/ir/text/parser.h"

namespace coco::internal {

// From the word `graph` to its closing brace. `weights` may be null.
absl::StatusOr<std::unique_ptr<Graph>> parse_graph(Lexer& lexer, const ParseOptions& options,
                                                   const SharedBytes* weights);

}  // namespace coco::internal

#endif  // COCO_IR_TEXT_INTERNAL_PARSING_GRAPH_PARSER_H_
