// What quantize() has done to a graph and to its numbers. See docs/quantizing.md.
#ifndef COCO_IR_QUANT_REPORT_H_
#define COCO_IR_QUANT_REPORT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "coco/ir/compare/op_summary.h"
#include "coco/ir/ops/quantization_params.h"
#include "coco/ir/quant/calibration.h"

namespace coco {

// Each `snr` is a signal-to-noise ratio against the float graph, in decibels. It is infinite if
// there is no error.
struct QuantizeReport {
  struct Output {
    std::string name;
    double snr = 0;
    // For an output [rows, classes]: the fraction of rows whose largest element stays in its place.
    std::optional<double> top1_agreement{};
  };
  struct LayerError {
    OpSummary layer;
    double own_snr = 0;    // When it is given the float graph's operands.
    double total_snr = 0;  // With all that it inherits.
    ValueRange range{};    // What the integers of its result can stand for.
    // Its float results, in equal bins over `histogram_range`. The outer two hold all beyond.
    std::vector<int64_t> histogram{};
    ValueRange histogram_range{};
  };
  struct Kept {
    OpSummary layer;
    std::string reason;
  };
  struct Port {
    std::string name;
    QuantizationParams quantization;
  };

  // A summary, with that many of the worst layers.
  std::string to_string(size_t max_layers = 8) const;
  // One page, which needs no other file and runs no script.
  std::string to_html(const std::string& title) const;
  // Places in `layers`, by their own error, the worst first.
  std::vector<size_t> worst_layers(size_t count) const;

  Calibration calibration;
  size_t quantized_layers = 0;
  int64_t bytes_before = 0;  // Of all constants.
  int64_t bytes_after = 0;
  size_t calibration_samples = 0;
  // The figures are from this many samples. With none, `outputs` and `layers` are empty.
  size_t measured_samples = 0;
  bool is_held_out = false;  // Whether they have guided neither calibration nor min_snr.
  std::vector<Output> outputs;
  std::vector<LayerError> layers;  // In the graph's order.
  std::vector<Kept> kept;          // The ops in floats, but for those that are widened.
  std::vector<OpSummary> widened;  // For min_snr.
  std::vector<Port> integer_inputs;
  std::vector<Port> integer_outputs;
  std::vector<std::string> warnings;
};

}  // namespace coco

#endif  // COCO_IR_QUANT_REPORT_H_
