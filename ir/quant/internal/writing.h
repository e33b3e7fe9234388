// Putting QuantizeLinear and DequantizeLinear around the layers.
#ifndef COCO_IR_QUANT_INTERNAL_WRITING_H_
#define COCO_IR_QUANT_INTERNAL_WRITING_H_

#include <memory>
#include <vector>

#include "coco/ir/graph/mapping.h"
#include "coco/ir/quant/internal/plan.h"

namespace coco::quant {

// All that decides the quantised graph, beside its plan.
struct Choices {
  const Calibration& calibration;  // It has each range that the plan needs.
  std::vector<bool> is_kept;       // For each unit, whether it stays in floats.
  bool rounds_ports = false;       // Even where only float ops meet them.
};

// That of the value's origin. For a constant, it is that of its elements.
ValueRange range_of(const Value* value, const Plan& plan, const Calibration& calibration);
QuantizationParams quantization_of(const Value* value, const Plan& plan,
                                   const Calibration& calibration);

struct Quantized {
  // A unit that is not kept, and its values in the new graph.
  struct Layer {
    const Unit* unit;
    const Value* sum;
    const Value* result;  // After its DequantizeLinear.
  };

  std::unique_ptr<Graph> graph;
  std::vector<Layer> layers{};
};

Quantized write_quantized(const Plan& plan, const Choices& choices);
// For a graph whose ports are rounded: leaves that to its caller.
void make_ports_integers(Graph& graph);

}  // namespace coco::quant

#endif  // COCO_IR_QUANT_INTERNAL_WRITING_H_
