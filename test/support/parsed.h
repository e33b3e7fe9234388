// For the tests that link //:text. It is inline so that no other test has to.
#ifndef COCO_TEST_SUPPORT_PARSED_H_
#define COCO_TEST_SUPPORT_PARSED_H_

#include <memory>
#include <string>

#include "coco/ir/graph/printer.h"
#include "coco/ir/text/parser.h"

namespace coco::test {

inline std::unique_ptr<Graph> parsed(absl::string_view text, const OpSet* ops = nullptr) {
  auto graph = parse_graph(text, {ops});
  COCO_CHECK(graph.ok(), "parsed", graph.status().message());
  return *std::move(graph);
}

// Without notes.
inline std::string bare_text(const Graph& graph) {
  PrintOptions options;
  options.notes = false;
  return to_string(graph, options);
}

}  // namespace coco::test

#endif  // COCO_TEST_SUPPORT_PARSED_H_
