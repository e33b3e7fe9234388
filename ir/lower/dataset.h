// Real inputs for a graph.
#ifndef COCO_IR_LOWER_DATASET_H_
#define COCO_IR_LOWER_DATASET_H_

#include <functional>
#include <vector>

#include "absl/status/statusor.h"
#include "coco/ir/exec/datum.h"

namespace coco {

// Samples are asked for one at a time and are not kept, so they need not all fit in memory. One may
// be asked for several times, and must be the same each time.
struct Dataset {
  size_t size = 0;
  // The inputs of one run, as for Code::run. `index` is below `size`.
  std::function<absl::StatusOr<std::vector<Datum>>(size_t index)> sample{};
};

}  // namespace coco

#endif  // COCO_IR_LOWER_DATASET_H_
