// Turning a subgraph into a graph.
#ifndef COCO_IR_TFLITE_INTERNAL_IMPORT_SUBGRAPH_IMPORTER_H_
#define COCO_IR_TFLITE_INTERNAL_IMPORT_SUBGRAPH_IMPORTER_H_

#include <memory>
#include <vector>

#include "coco/ir/tflite/import.h"
#include "coco/ir/tflite/internal/carrying/model_notes.h"
#include "coco/ir/tflite/internal/import/operator_reader.h"

namespace coco::internal::tflite {

// What the subgraphs of one file share.
struct ImportContext {
  const Model& model;
  const TfliteImportOptions& options;
  Warn warn;
  CopiedWeights weights;
  std::vector<Declaration> partitions{};  // Those that custom operators have become.
};

absl::StatusOr<std::shared_ptr<Graph>> import_subgraph(const Subgraph& subgraph,
                                                       ImportContext& context);

}  // namespace coco::internal::tflite

#endif  // COCO_IR_TFLITE_INTERNAL_IMPORT_SUBGRAPH_IMPORTER_H_
