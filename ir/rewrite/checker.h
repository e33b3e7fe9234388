// Checked mode: running a rewrite's region before and after.
#ifndef COCO_IR_REWRITE_CHECKER_H_
#define COCO_IR_REWRITE_CHECKER_H_

#include <cstdint>
#include <memory>
#include <string>

#include "coco/ir/rewrite/region.h"

namespace coco::internal {

struct Verdict {
  enum Kind : uint8_t { kAgrees, kUnchecked, kDiffers };

  Kind kind;
  // For kDiffers.
  std::string difference{};
  std::shared_ptr<const Graph> reproducer{};
};

// The same on every run. It agrees only if both sides ran, at two sizes of the symbols if there are
// any. Inputs on which the original fails say nothing.
Verdict check(const Proposal& proposal, Contract contract, const Backend* backend);

// How `after` breaks the contract, or "".
std::string find_difference(const Tensor& before, const Tensor& after, Contract contract);

}  // namespace coco::internal

#endif  // COCO_IR_REWRITE_CHECKER_H_
