// Reading the text form: see docs/text-format.md.
#ifndef COCO_IR_TEXT_PARSER_H_
#define COCO_IR_TEXT_PARSER_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "coco/ir/graph/graph.h"
#include "coco/ir/ops/builtin_ops.h"

namespace coco {

struct ParseOptions {
  // An op that is not among these becomes an Opaque, unless it is in coco's own domain.
  OpSet ops = builtin_ops();
  // What messages call the text.
  std::string file_name = "<text>";
  // Without it, written types are taken on trust, so a graph that verify() refuses can be read.
  bool verify = true;
};

// Reads what to_string(graph) writes. Result types that are left out are inferred. An error shows
// the line at fault.
absl::StatusOr<std::unique_ptr<Graph>> parse_graph(absl::string_view text,
                                                   const ParseOptions& options = {});

}  // namespace coco

#endif  // COCO_IR_TEXT_PARSER_H_
