// What a file holds besides its operators, as the metadata of graphs.
#ifndef COCO_IR_TFLITE_INTERNAL_CARRYING_MODEL_NOTES_H_
#define COCO_IR_TFLITE_INTERNAL_CARRYING_MODEL_NOTES_H_

#include <functional>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "coco/ir/graph/graph.h"
#include "coco/ir/tflite/internal/file/model.h"

namespace coco::internal::tflite {

using Warn = std::function<void(const std::string&)>;

// On a graph that came from TFLite, or has been lowered to it: the index of its subgraph.
inline constexpr char kSubgraphKey[] = "tflite.subgraph";
// On the first: how many the file had.
inline constexpr char kSubgraphCountKey[] = "tflite.subgraphs";

// There is a graph for each subgraph, with the same inputs and outputs.
void note_model(const Model& model, absl::Span<Graph* const> graphs, const Warn& warn);
// The other way round, once the subgraphs are complete. The first has a signature in any case.
void restore_model(absl::Span<const Graph* const> graphs, Model& model, const Warn& warn);

}  // namespace coco::internal::tflite

#endif  // COCO_IR_TFLITE_INTERNAL_CARRYING_MODEL_NOTES_H_
