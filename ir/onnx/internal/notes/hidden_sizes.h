// A model may hold sizes that contradict each other, as in a branch that is never taken. It loads
// only because ONNX's inference, which computes little, does not see them. Optimising and export
// must not show them to it.
#ifndef COCO_IR_ONNX_INTERNAL_NOTES_HIDDEN_SIZES_H_
#define COCO_IR_ONNX_INTERNAL_NOTES_HIDDEN_SIZES_H_

#include <cstdint>

#include "coco/ir/graph/graph.h"

namespace coco::internal::onnx {

// How the reason of an Opaque starts if its type rule refuses its operands.
inline constexpr char kIllSuited[] = "it does not suit its operands: ";

// Pins the ops where such sizes meet, and the arithmetic that they come from.
void hide_contradictory_sizes(Graph& graph, int64_t opset);

// Whether the graph has such pins, or a pool that ONNX miscounts, so that no inferred size may be
// declared.
bool has_hidden_sizes(const Graph& graph, int64_t opset);

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_NOTES_HIDDEN_SIZES_H_
