// Placing the Casts between narrow ops and the others.
#ifndef COCO_IR_LOWER_INTERNAL_PRECISION_CASTS_H_
#define COCO_IR_LOWER_INTERNAL_PRECISION_CASTS_H_

#include <memory>
#include <vector>

#include "coco/ir/graph/mapping.h"
#include "coco/ir/lower/internal/precision/choices.h"

namespace coco::lowering {

// Sets each `is_narrow`. Products and the readers of weights are, unless they are kept, and the
// rest are whatever takes the fewest Casts.
void decide_precisions(const Graph& graph, std::vector<Choice>& choices);

struct Narrowed {
  std::unique_ptr<Graph> graph;
  size_t casts = 0;
};

absl::StatusOr<Narrowed> apply_precisions(const Graph& graph, const std::vector<Choice>& choices,
                                          DType dtype);

}  // namespace coco::lowering

#endif  // COCO_IR_LOWER_INTERNAL_PRECISION_CASTS_H_
