#ifndef COCO_IR_GRAPH_SYMBOL_TABLE_H_
#define COCO_IR_GRAPH_SYMBOL_TABLE_H_

#include <memory>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "coco/ir/graph/graph.h"

namespace coco {

// What the names in Call ops mean. A CompilationUnit is one.
class SymbolTable {
 public:
  virtual ~SymbolTable() = default;

  // The graph of the function with that name, or null if it has none because it is written in C++.
  // Fails if there is no such function, or it cannot be defined. No chain of calls is a cycle.
  virtual absl::StatusOr<std::shared_ptr<const Graph>> graph_of(absl::string_view name) const = 0;
};

}  // namespace coco

#endif  // COCO_IR_GRAPH_SYMBOL_TABLE_H_
