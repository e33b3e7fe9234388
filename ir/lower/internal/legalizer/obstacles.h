// The report of a lowering that has failed.
#ifndef COCO_IR_LOWER_INTERNAL_LEGALIZER_OBSTACLES_H_
#define COCO_IR_LOWER_INTERNAL_LEGALIZER_OBSTACLES_H_

#include <string>

#include "coco/ir/lower/lower.h"

namespace coco::lowering {

// Those with the same kind, refusal and attempts stand together.
std::string describe_obstacles(absl::Span<const Obstacle> obstacles,
                               absl::Span<const Target> targets);

}  // namespace coco::lowering

#endif  // COCO_IR_LOWER_INTERNAL_LEGALIZER_OBSTACLES_H_
