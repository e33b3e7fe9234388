#ifndef COCO_IR_TFLITE_INTERNAL_PLANNING_PLANNER_H_
#define COCO_IR_TFLITE_INTERNAL_PLANNING_PLANNER_H_

#include "coco/ir/tflite/export.h"
#include "coco/ir/tflite/internal/carrying/model_notes.h"

namespace coco::internal::tflite {

// Stores offsets for the tensors of the first subgraph, which has been exported from `graph`. It
// may change the order of the operators.
absl::Status plan_model(const Graph& graph, Model& model, TflitePlanOptions options,
                        const Warn& warn, MemoryReport* report);

}  // namespace coco::internal::tflite

#endif  // COCO_IR_TFLITE_INTERNAL_PLANNING_PLANNER_H_
