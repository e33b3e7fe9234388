// Checked mode: running a region before and after.
#ifndef COCO_IR_REWRITE_INTERNAL_CHECKING_CHECKER_H_
#define COCO_IR_REWRITE_INTERNAL_CHECKING_CHECKER_H_

#include <cstdint>
#include <memory>
#include <string>

#include "coco/ir/rewrite/context.h"
#include "coco/ir/rewrite/rule.h"

namespace coco::internal {

struct Verdict {
  enum Kind : uint8_t { kAgrees, kUnchecked, kDiffers };

  Kind kind;
  // For kDiffers. The reproducer is the region, with inputs whose defaults show the fault.
  std::string difference{};
  std::shared_ptr<const Graph> reproducer{};
  std::string why_unchecked{};
};

// What a lowering may take for granted, and a rewrite may not.
struct Leeway {
  // If the new ops compute in this type, and it is narrower than the old ones', rounding is this
  // type's, on inputs that it can hold.
  DType precision = DType::kUnknown;
  bool assumes_no_empty_tensors = false;
  int64_t steps = 1;  // For Contract::kIntegerSteps.
};

// `region` is one of region.h, or null. The verdict is the same on every run. It agrees only if
// both sides ran, at two sizes of the symbols if there are any. Inputs on which the original fails
// say nothing.
Verdict check(const std::shared_ptr<Graph>& region, Contract contract, const PassOptions& options,
              Leeway leeway = {});

// Those that showed the difference.
std::vector<Datum> inputs_of(const Verdict& verdict);

}  // namespace coco::internal

#endif  // COCO_IR_REWRITE_INTERNAL_CHECKING_CHECKER_H_
