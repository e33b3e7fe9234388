#include "coco/ir/rewrite/context.h"

#include <algorithm>

namespace coco {

int64_t FoldBudget::left_of(int64_t limit, double spent) {
  constexpr double kOpsPerRun = 64;
  const auto each = static_cast<double>(limit);
  return static_cast<int64_t>(
      std::clamp(std::min(each, kOpsPerRun * each - spent), -0x1p60, 0x1p60));
}

bool PassContext::leaves_out(absl::string_view name, Contract contract) const {
  const std::vector<std::string>& skipped = options_.skipped;
  return (options_.exact && contract != Contract::kExact) ||
         std::find(skipped.begin(), skipped.end(), name) != skipped.end();
}

void PassContext::warn(absl::string_view warning) {
  std::vector<std::string>& warnings = report_.warnings;
  if (std::find(warnings.begin(), warnings.end(), warning) == warnings.end())
    warnings.emplace_back(warning);
}

}  // namespace coco
