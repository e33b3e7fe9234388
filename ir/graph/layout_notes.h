// Notes of how a tensor has been laid out, so that a comparison with the model from before need
// not guess. A note is the permutation that was applied, in metadata, and so is saved with it.
#ifndef COCO_IR_GRAPH_LAYOUT_NOTES_H_
#define COCO_IR_GRAPH_LAYOUT_NOTES_H_

#include "coco/ir/graph/graph.h"
#include "coco/ir/graph/permutation.h"

namespace coco {

// Each gives the identity if there is no note that fits, and has no axes if the rank is unknown.
// An inner value is compared with the one whose name or location it has.
Permutation noted_layout(const Value* value);
Permutation noted_input_layout(const Graph& graph, size_t index);
Permutation noted_output_layout(const Graph& graph, size_t index);

// Each replaces an earlier note. That of an input or an output goes with its name.
void note_layout(Value* value, const Permutation& layout);
void note_input_layout(Graph& graph, size_t index, const Permutation& layout);
void note_output_layout(Graph& graph, size_t index, const Permutation& layout);

}  // namespace coco

#endif  // COCO_IR_GRAPH_LAYOUT_NOTES_H_
