#include "coco/ir/quant/internal/hazards.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "coco/ir/ops/builtin_ops.h"
#include "coco/ir/quant/internal/scales.h"

namespace coco::quant {
namespace {

float width_of(ValueRange range) { return std::max(range.max, 0.0F) - std::min(range.min, 0.0F); }

bool has_bounded_numbers(const Unit& unit, const Plan& plan, const Calibration& calibration) {
  std::vector<const Value*> values(unit.result()->producer()->results().begin(),
                                   unit.result()->producer()->results().end());
  for (const size_t index : unit.data) values.push_back(unit.op->operand(index));
  if (unit.weights) values.push_back(unit.op->operand(unit.weights->weight));
  if (unit.bias) values.push_back(unit.bias_holder()->operand(*unit.bias));
  return std::all_of(values.begin(), values.end(), [&](const Value* value) {
    return !is_f32(value) || (is_bounded(range_of(value, plan, calibration)) &&
                              (plan.owner(value) == plan.origin(value) ||
                               is_bounded(range_of(plan.owner(value), plan, calibration))));
  });
}

}  // namespace

bool is_bounded(ValueRange range) { return width_of(range) < 1e15F; }

std::vector<std::string> find_hazards(const Plan& plan, const Calibration& calibration) {
  // Softmax tells apart only what is within about 10 of its largest input.
  constexpr float kWidestLogits = 1000;
  const std::vector<Unit>& units = plan.units();
  ValueMap<bool> is_masked(plan.graph());
  const auto is_wide = [&](const Value* x) {
    return width_of(range_of(x, plan, calibration)) > kWidestLogits;
  };
  std::vector<std::string> reasons(units.size());
  for (size_t i = units.size(); i-- > 0;) {
    const Unit& unit = units[i];
    if (isa<Softmax>(unit.op) && is_wide(unit.op->operand(0))) is_masked[unit.result()] = true;
    if (is_masked.contains(unit.result())) {
      reasons[i] = "a mask or the like makes the input of a Softmax too wide";
      for (const size_t index : unit.data) {
        if (is_wide(unit.op->operand(index)))
          is_masked[plan.origin(unit.op->operand(index))] = true;
      }
    } else if (!has_bounded_numbers(unit, plan, calibration)) {
      reasons[i] = "it meets numbers that are huge or not finite";
    }
  }
  return reasons;
}

std::vector<std::string> find_traps(const Plan& plan, const Choices& choices) {
  constexpr float kFewLevels = 16;
  const auto step_of = [&](const Value* x) {
    return quantization_of(x, plan, choices.calibration).scale;
  };
  std::vector<std::string> warnings;
  for (size_t i = 0; i < plan.units().size(); ++i) {
    const Unit& unit = plan.units()[i];
    if (choices.is_kept[i] || unit.only_moves) continue;
    const auto warn = [&](const std::string& problem) {
      warnings.push_back(OpSummary::of(unit.op).to_string() + " " + problem);
    };
    if (width_of(range_of(unit.result(), plan, choices.calibration)) == 0)
      warn("gives only zeros on the samples, so its range is a guess");
    if (!isa<Concat>(unit.op)) continue;
    for (const size_t index : unit.data) {
      const Value* x = unit.op->operand(index);
      const float width = width_of(range_of(x, plan, choices.calibration));
      const float levels = width / step_of(unit.result()) + 1;
      if (width == 0 || levels >= kFewLevels) continue;
      warn(absl::StrFormat(
          "joins very different ranges, which leaves its operand %d only %d of its levels; "
          "keep it in floats, or make its operands outputs of their own",
          index, static_cast<int>(levels)));
      break;
    }
  }
  return warnings;
}

}  // namespace coco::quant
