#ifndef COCO_IR_MODULE_DECLARATION_H_
#define COCO_IR_MODULE_DECLARATION_H_

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "coco/ir/graph/symbol_table.h"
#include "coco/ir/module/builtin_function.h"
#include "coco/ir/module/graph_function.h"
#include "coco/ir/ops/inliner.h"

namespace coco {

// A function to add to a unit, or a method to add to a module.
struct Declaration {
  std::string name;
  // Exactly one of these three is set. A graph is shared and not copied, so it must not change.
  Creator creator{};
  std::shared_ptr<const Graph> graph{};
  Builtin builtin{};
  // A builtin needs one, without `self`. A creator that has one finds its inputs made already, and
  // if it lists results, a Call to the function can be made before the function is defined.
  std::optional<FunctionSchema> schema{};
  std::string doc_string{};
  Location location{};
};

struct UnitOptions {
  // The kernels. With none, functions can be defined and read, but only trivial ones run.
  std::shared_ptr<const Backend> backend{};
  // Edits a copy of each graph just before it is compiled. The signature must stay.
  std::function<absl::Status(Graph&, const SymbolTable&)> pre_optimize{};
  // The most ops that inlining may give one function.
  size_t max_inlined_ops = InlineOptions().max_ops;
  // How many creators may be running inside one another. Each takes a few KB of stack.
  int max_creator_depth = 64;
};

}  // namespace coco

#endif  // COCO_IR_MODULE_DECLARATION_H_
