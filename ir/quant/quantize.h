// From floats to integers, guided by real inputs. See docs/quantizing.md.
#ifndef COCO_IR_QUANT_QUANTIZE_H_
#define COCO_IR_QUANT_QUANTIZE_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "coco/ir/exec/backend.h"
#include "coco/ir/exec/dataset.h"
#include "coco/ir/graph/symbol_table.h"
#include "coco/ir/lower/quantization_scheme.h"
#include "coco/ir/quant/report.h"

namespace coco {

// How the range of a value is chosen from all that it has held.
enum class RangeMethod : uint8_t {
  kLeastError,  // It weighs what is clipped against coarser steps.
  kMinMax,
  kPercentile,
};

struct QuantizeOptions {
  QuantizationScheme scheme{};
  // Its functions are called from several threads at once, unless `threads` is 1.
  Dataset data{};
  // It takes the place of calibrating, and `data` then only serves the report and `min_snr`.
  std::optional<Calibration> calibration{};
  // The backend runs the samples, and `symbols` says what the graph's Call ops mean.
  std::shared_ptr<const Backend> backend{};
  const SymbolTable* symbols = nullptr;

  RangeMethod method = RangeMethod::kLeastError;
  double percentile = 99.999;  // At each end, this percentage of the numbers is not clipped.
  bool equalize = true;
  bool correct_biases = true;

  // A layer stays in floats if this accepts its op or its fused activation.
  std::function<bool(const Op*)> keep_float{};
  // More layers stay in floats, until every float output has this signal-to-noise ratio in
  // decibels.
  std::optional<double> min_snr{};
  // Inputs and outputs of f32 become integers, with a note_quantization().
  bool integer_io = false;

  // By default one for each core, up to 8. The result does not depend on it.
  size_t threads = 0;
  // It is called by one thread at a time.
  std::function<void(absl::string_view step, size_t done, size_t total)> progress{};
};

// A simplified copy of `graph` whose f32 layers stand between DequantizeLinear and QuantizeLinear,
// with integer weights. lower() makes integer ops of those. It fails if there is neither data nor a
// calibration. Memory does not grow with the number of samples.
absl::StatusOr<std::unique_ptr<Graph>> quantize(const Graph& graph, const QuantizeOptions& options,
                                                QuantizeReport* report = nullptr);

}  // namespace coco

#endif  // COCO_IR_QUANT_QUANTIZE_H_
