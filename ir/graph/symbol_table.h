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
  static constexpr size_t kDefaultMaxInlinedOps = 500'000;

  virtual ~SymbolTable() = default;

  // The graph of the function with that name, or null if it has none because it is written in C++.
  // Fails if there is no such function, or it cannot be defined. No chain of calls is a cycle.
  virtual absl::StatusOr<std::shared_ptr<const Graph>> graph_of(absl::string_view name) const = 0;
  // The most ops that inlining its functions may give one graph.
  virtual size_t max_inlined_ops() const { return kDefaultMaxInlinedOps; }
};

}  // namespace coco

#endif  // COCO_IR_GRAPH_SYMBOL_TABLE_H_
