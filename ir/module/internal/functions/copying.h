#ifndef COCO_IR_MODULE_INTERNAL_FUNCTIONS_COPYING_H_
#define COCO_IR_MODULE_INTERNAL_FUNCTIONS_COPYING_H_

#include <string>

#include "absl/types/span.h"
#include "coco/ir/module/function_builder.h"

namespace coco::internal {

// Copies `graph` into a function that has no ops yet, though it may have its arguments. The graph's
// last inputs become the parameters at `paths`, which only a builder can give a method.
void copy_with_parameters(const Graph& graph, absl::Span<const std::string> paths,
                          FunctionBuilder& builder);

}  // namespace coco::internal

#endif  // COCO_IR_MODULE_INTERNAL_FUNCTIONS_COPYING_H_
