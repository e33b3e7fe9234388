// Which inputs to try a region on.
#ifndef COCO_IR_REWRITE_INTERNAL_CHECKING_TRIALS_H_
#define COCO_IR_REWRITE_INTERNAL_CHECKING_TRIALS_H_

#include <cstdint>
#include <vector>

#include "coco/ir/graph/graph.h"
#include "coco/ir/rewrite/internal/checking/samples.h"
#include "coco/ir/rewrite/rule.h"

namespace coco::internal {

class Trials {
 public:
  Trials(const Graph& region, Contract contract);
  Trials(const Trials&) = delete;
  Trials& operator=(const Trials&) = delete;

  // Ordinary values, to try at each size of the symbols.
  const std::vector<Sampling>& plain() const { return plain_; }
  // Values on both sides of each number that the region's constants and attributes hold, since an
  // op may bend there, and values of other magnitudes. A region with much work gets fewer.
  const std::vector<Sampling>& wide() const { return wide_; }
  // How often to draw each of those, so that a small input still gets enough values.
  static int rounds(const Sampling& sampling, int64_t elements);

 private:
  std::vector<double> points_;
  std::vector<Sampling> plain_;
  std::vector<Sampling> wide_;
};

}  // namespace coco::internal

#endif  // COCO_IR_REWRITE_INTERNAL_CHECKING_TRIALS_H_
