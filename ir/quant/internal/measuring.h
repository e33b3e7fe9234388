// How far a quantised graph is from the float one.
#ifndef COCO_IR_QUANT_INTERNAL_MEASURING_H_
#define COCO_IR_QUANT_INTERNAL_MEASURING_H_

#include <utility>
#include <vector>

#include "coco/ir/quant/internal/writing.h"
#include "coco/ir/quant/quantize.h"

namespace coco::quant {

// Fills in the report's `outputs` and `layers`, and warns of outliers.
absl::Status measure_layers(const Plan& plan, const Choices& choices,
                            absl::Span<const size_t> samples, const QuantizeOptions& options,
                            QuantizeReport& report);

// Tries many quantised graphs on the same samples, whose float outputs it keeps.
class OutputGauge {
 public:
  static absl::StatusOr<OutputGauge> of(const Graph& graph, std::vector<size_t> samples,
                                        const QuantizeOptions& options);
  // Of the worst output of floats.
  absl::StatusOr<double> snr(const Graph& quantized, absl::string_view step) const;

 private:
  OutputGauge(std::vector<size_t> samples, const QuantizeOptions& options)
      : samples_(std::move(samples)), options_(&options), expected_(samples_.size()) {}

  std::vector<size_t> samples_;
  const QuantizeOptions* options_;
  std::vector<std::vector<Datum>> expected_;
};

}  // namespace coco::quant

#endif  // COCO_IR_QUANT_INTERNAL_MEASURING_H_
