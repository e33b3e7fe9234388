// Learning factors, ranges and shifts from samples, or taking them as they are given.
#ifndef COCO_IR_QUANT_INTERNAL_CALIBRATING_H_
#define COCO_IR_QUANT_INTERNAL_CALIBRATING_H_

#include <vector>

#include "coco/ir/quant/internal/writing.h"
#include "coco/ir/quant/quantize.h"

namespace coco::quant {

// What biases are corrected to: the mean of each channel of each unit's sum, in floats.
struct FloatMeans {
  std::vector<size_t> samples;                            // In rising order.
  std::vector<std::vector<std::vector<double>>> means{};  // By sample, unit and channel.
};

// Each equalises `graph`, which is that of the plan. The first finds no shifts, but the means for
// `floats.samples`, which are among `samples`. The
// second fails, and changes nothing, unless the calibration is for this graph.
absl::StatusOr<Calibration> calibrate(Graph& graph, const Plan& plan,
                                      absl::Span<const size_t> samples,
                                      const QuantizeOptions& options, FloatMeans& floats);
absl::Status adopt(Graph& graph, const Plan& plan, const Calibration& calibration);

// Sets the shifts that give each layer's channels the means that they have in floats.
absl::Status correct_biases(const Plan& plan, const std::vector<bool>& is_kept,
                            const FloatMeans& floats, const QuantizeOptions& options,
                            Calibration& calibration);

}  // namespace coco::quant

#endif  // COCO_IR_QUANT_INTERNAL_CALIBRATING_H_
