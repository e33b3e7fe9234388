// What the report says alike as text and as a page.
#ifndef COCO_IR_QUANT_INTERNAL_WORDING_H_
#define COCO_IR_QUANT_INTERNAL_WORDING_H_

#include <string>
#include <vector>

#include "coco/ir/quant/report.h"

namespace coco::quant {

// Without its location, if that is long.
std::string name_of(const OpSummary& layer);
// "31.4", or "exact".
std::string decibels(double snr);
// Sizes, outputs, ports and what stays in floats. A line that starts with spaces is an item of the
// one before.
std::vector<std::string> summary_lines(const QuantizeReport& report, size_t most_listed);

}  // namespace coco::quant

#endif  // COCO_IR_QUANT_INTERNAL_WORDING_H_
