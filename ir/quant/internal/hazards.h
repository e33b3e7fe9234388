// What ranges reveal: layers that cannot be quantised, and known traps.
#ifndef COCO_IR_QUANT_INTERNAL_HAZARDS_H_
#define COCO_IR_QUANT_INTERNAL_HAZARDS_H_

#include <string>
#include <vector>

#include "coco/ir/quant/internal/writing.h"

namespace coco::quant {

// For each unit, why it must stay in floats, or else nothing.
std::vector<std::string> find_hazards(const Plan& plan, const Calibration& calibration);
// Warnings about the units that are not kept.
std::vector<std::string> find_traps(const Plan& plan, const Choices& choices);
// Whether integers can stand for it at all.
bool is_bounded(ValueRange range);

}  // namespace coco::quant

#endif  // COCO_IR_QUANT_INTERNAL_HAZARDS_H_
