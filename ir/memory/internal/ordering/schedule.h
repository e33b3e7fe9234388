// The order of tasks that has the least live at once.
#ifndef COCO_IR_MEMORY_INTERNAL_ORDERING_SCHEDULE_H_
#define COCO_IR_MEMORY_INTERNAL_ORDERING_SCHEDULE_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/container/inlined_vector.h"

namespace coco::memory {

struct Task {
  using Indices = absl::InlinedVector<size_t, 2>;

  Indices follows;  // Earlier tasks.
  // Tensors, each once.
  Indices reads;
  Indices writes;
  Indices overwritable;  // Those it reads that its one result may take the place of.
  int64_t scratch = 0;
};

// A tensor is live from the task that writes it to the last that reads it.
struct Problem {
  struct Tensor {
    int64_t size;
    bool is_kept;  // To the end.
  };

  std::vector<Tensor> tensors;
  size_t inputs = 0;  // So many of those, from the first, are there at the start.
  std::vector<Task> tasks;
};

struct Schedule {
  std::vector<size_t> order;
  int64_t peak = 0;
};

// The given order, unless it finds one with a lower peak. Beyond two passes over the problem, its
// work comes out of `steps_left`.
Schedule find_schedule(const Problem& problem, int64_t& steps_left);

}  // namespace coco::memory

#endif  // COCO_IR_MEMORY_INTERNAL_ORDERING_SCHEDULE_H_
