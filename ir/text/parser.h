// Reading the text form: see docs/text-format.md.
#ifndef COCO_IR_TEXT_PARSER_H_
#define COCO_IR_TEXT_PARSER_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "coco/ir/graph/graph.h"
#include "coco/ir/graph/op_set.h"

namespace coco {

struct ParseOptions {
  // By default builtin_ops(). Any other op becomes an Opaque, unless it is in coco's own domain.
  const OpSet* ops = nullptr;
  // What messages call the text.
  std::string file_name = "<text>";
  // Without it, written types are taken on trust, so a graph that verify() refuses can be read.
  bool verify = true;
};

// Reads what to_string(graph) writes. Result types that are left out are inferred. An error shows
// the line at fault.
absl::StatusOr<std::unique_ptr<Graph>> parse_graph(absl::string_view text,
                                                   ParseOptions options = {});

}  // namespace coco

#endif  // COCO_IR_TEXT_PARSER_H_
