// Bringing a graph to the ops that quantise well.
#ifndef COCO_IR_QUANT_INTERNAL_PREPARING_H_
#define COCO_IR_QUANT_INTERNAL_PREPARING_H_

#include <memory>

#include "coco/ir/quant/quantize.h"

namespace coco::quant {

// A simplified copy, in which each value of the body that is no constant has a name of its own.
absl::StatusOr<std::unique_ptr<Graph>> prepare(const Graph& graph, const QuantizeOptions& options);

}  // namespace coco::quant

#endif  // COCO_IR_QUANT_INTERNAL_PREPARING_H_
