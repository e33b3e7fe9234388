// Real inputs for a graph.
#ifndef COCO_IR_EXEC_DATASET_H_
#define COCO_IR_EXEC_DATASET_H_

#include <functional>
#include <string>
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
  // What a message calls a sample, such as its file. Without this, it gives only the index.
  std::function<std::string(size_t index)> describe{};
};

}  // namespace coco

#endif  // COCO_IR_EXEC_DATASET_H_
