// What quantize() learns from data, and its form as text. See docs/quantizing.md.
#ifndef COCO_IR_QUANT_CALIBRATION_H_
#define COCO_IR_QUANT_CALIBRATION_H_

#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace coco {

struct ValueRange {
  float min = 0;
  float max = 0;
};

// Each key is the name of a value, once quantize() has simplified the graph. A layer goes by the
// name of its result, after any fused activation.
struct Calibration {
  // Fails at the first line that is wrong, with a location in `file`.
  static absl::StatusOr<Calibration> parse(absl::string_view text, const std::string& file = "");
  std::string to_string() const;

  std::map<std::string, ValueRange> ranges{};
  // For each channel of a layer: what equalising multiplies it by, and what is then added to its
  // bias. Either may be left out.
  std::map<std::string, std::vector<float>> equalizing_factors{};
  std::map<std::string, std::vector<float>> bias_shifts{};
  // The layers that stay in floats to reach QuantizeOptions::min_snr.
  std::set<std::string> widened{};
};

}  // namespace coco

#endif  // COCO_IR_QUANT_CALIBRATION_H_
