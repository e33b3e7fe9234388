// Turning a graph whose ops TFLite has into a subgraph.
#ifndef COCO_IR_TFLITE_INTERNAL_EXPORT_SUBGRAPH_EXPORTER_H_
#define COCO_IR_TFLITE_INTERNAL_EXPORT_SUBGRAPH_EXPORTER_H_

#include <vector>

#include "coco/ir/graph/symbol_table.h"
#include "coco/ir/tflite/custom.h"
#include "coco/ir/tflite/internal/export/steps.h"

namespace coco::internal::tflite {

// Adds a subgraph to `model`, which then points into the graph.
absl::Status export_subgraph(const Graph& graph, std::vector<Step> steps,
                             const TfliteCustomOperators& custom, const SymbolTable* symbols,
                             Model& model);

}  // namespace coco::internal::tflite

#endif  // COCO_IR_TFLITE_INTERNAL_EXPORT_SUBGRAPH_EXPORTER_H_
