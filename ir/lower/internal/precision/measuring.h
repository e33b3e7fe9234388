// What real inputs show of a graph's precision.
#ifndef COCO_IR_LOWER_INTERNAL_PRECISION_MEASURING_H_
#define COCO_IR_LOWER_INTERNAL_PRECISION_MEASURING_H_

#include <memory>
#include <vector>

#include "coco/ir/lower/internal/precision/casts.h"
#include "coco/ir/lower/precision.h"

namespace coco::lowering {

// Runs a copy of the graph in which each choice's results are named for it.
class Gauge {
 public:
  Gauge(const Graph& graph, const std::vector<Choice>& choices, const NarrowOptions& options);

  // Keeps each op that reads or gives a value that is too large or too small on some sample.
  absl::Status keep_by_ranges(std::vector<Choice>& choices) const;

  struct Errors {
    double of_outputs = 0;
    int64_t changed_elements = 0;
    // For each choice, how much larger the relative error is after its op than before it, or after
    // the f32 ops that read it.
    std::vector<double> blame;
  };
  absl::StatusOr<Errors> measure(const std::vector<Choice>& choices) const;

 private:
  std::vector<double> blame_for(const std::vector<Choice>& choices,
                                const std::vector<double>& errors) const;

  const Graph& original_;
  const NarrowOptions& options_;
  std::unique_ptr<Graph> graph_;
  std::vector<const Op*> ops_;  // For each choice.
};

}  // namespace coco::lowering

#endif  // COCO_IR_LOWER_INTERNAL_PRECISION_MEASURING_H_
