#include "coco/ir/text/parser.h"

#include "coco/ir/ops/builtin_ops.h"
#include "coco/ir/text/internal/parsing/graph_parser.h"

namespace coco {

using internal::Lexer;
using internal::Source;
using internal::Token;

absl::StatusOr<std::unique_ptr<Graph>> parse_graph(absl::string_view text, ParseOptions options) {
  const OpSet builtins = options.ops ? OpSet() : builtin_ops();
  if (!options.ops) options.ops = &builtins;
  COCO_ASSIGN_OR_RETURN(const Source source, Source::create(options.file_name, std::string(text)));
  Lexer lexer(source, Lexer::Dialect::kText);
  lexer.take();
  COCO_ASSIGN_OR_RETURN(auto graph, internal::parse_graph(lexer, options, /*weights=*/nullptr));
  lexer.accept(Token::kNewline);
  if (!lexer.at(Token::kEnd)) return lexer.expected("the end of the file");
  return graph;
}

}  // namespace coco
