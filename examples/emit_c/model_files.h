// The two files, for a graph that has been lowered and planned.
#ifndef COCO_EXAMPLES_EMIT_C_MODEL_FILES_H_
#define COCO_EXAMPLES_EMIT_C_MODEL_FILES_H_

#include <string>

#include "absl/status/statusor.h"
#include "coco/ir/exec/backend.h"
#include "coco/ir/memory/plan.h"

namespace emit_c {

std::string model_header(const coco::Graph& graph, const coco::MemoryPlan& plan);
// The backend fills in tables.
absl::StatusOr<std::string> model_source(const coco::Graph& graph, const coco::MemoryPlan& plan,
                                         const coco::Backend& backend);

}  // namespace emit_c

#endif  // COCO_EXAMPLES_EMIT_C_MODEL_FILES_H_
