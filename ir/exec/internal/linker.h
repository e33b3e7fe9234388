#ifndef COCO_IR_EXEC_INTERNAL_LINKER_H_
#define COCO_IR_EXEC_INTERNAL_LINKER_H_

#include <memory>

#include "coco/ir/exec/code.h"
#include "coco/ir/graph/symbol_table.h"

namespace coco::internal {

// Code::compile, which first compiles the graphs that Call ops name in `symbols`, if that is not
// null. A call to a C++ function is Unimplemented.
absl::StatusOr<std::shared_ptr<const Code>> compile_with_callees(const Graph& graph,
                                                                 const Backend& backend,
                                                                 const SymbolTable* symbols);

}  // namespace coco::internal

#endif  // COCO_IR_EXEC_INTERNAL_LINKER_H_
