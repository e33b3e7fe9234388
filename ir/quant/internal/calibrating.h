// Learning factors, ranges and shifts from samples, or taking them as they are given.
#ifndef COCO_IR_QUANT_INTERNAL_CALIBRATING_H_
#define COCO_IR_QUANT_INTERNAL_CALIBRATING_H_

#include "coco/ir/quant/internal/writing.h"
#include "coco/ir/quant/quantize.h"

namespace coco::quant {

// Each equalises `graph`, which is that of the plan. The first finds no shifts of biases. The
// second fails, and changes nothing, unless the calibration is for this graph.
absl::StatusOr<Calibration> calibrate(Graph& graph, const Plan& plan,
                                      absl::Span<const size_t> samples,
                                      const QuantizeOptions& options);
absl::Status adopt(Graph& graph, const Plan& plan, const Calibration& calibration);

// Sets the shifts that give each layer's channels the means that they have in floats.
absl::Status correct_biases(const Plan& plan, const std::vector<bool>& is_kept,
                            absl::Span<const size_t> samples, const QuantizeOptions& options,
                            Calibration& calibration);

}  // namespace coco::quant

#endif  // COCO_IR_QUANT_INTERNAL_CALIBRATING_H_
