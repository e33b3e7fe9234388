// Turning a graph whose ops TFLite has into a subgraph.
#ifndef COCO_IR_TFLITE_INTERNAL_EXPORT_SUBGRAPH_EXPORTER_H_
#define COCO_IR_TFLITE_INTERNAL_EXPORT_SUBGRAPH_EXPORTER_H_

#include <vector>

#include "coco/ir/graph/symbol_table.h"
#include "coco/ir/tflite/custom.h"
#include "coco/ir/tflite/internal/export/translation.h"

namespace coco::internal::tflite {

// Whether `custom` writes such an op.
bool is_written_as_custom(const Op* op, const TfliteCustomOperators& custom);

// The operators that the outputs need, and the opaque ones, in order. It fails at an op that TFLite
// lacks. Those of custom ops have no options yet.
struct Step {
  const Op* op;
  Translation translation;
};
absl::StatusOr<std::vector<Step>> translate_graph(const Graph& graph,
                                                  const TfliteCustomOperators& custom);

// Adds a subgraph to `model`, which then points into the graph.
absl::Status export_subgraph(const Graph& graph, std::vector<Step> steps,
                             const TfliteCustomOperators& custom, const SymbolTable* symbols,
                             Model& model);

}  // namespace coco::internal::tflite

#endif  // COCO_IR_TFLITE_INTERNAL_EXPORT_SUBGRAPH_EXPORTER_H_
