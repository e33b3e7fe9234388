#ifndef COCO_IR_GRAPH_INTERNAL_INFERENCE_REFINEMENT_H_
#define COCO_IR_GRAPH_INTERNAL_INFERENCE_REFINEMENT_H_

#include "coco/ir/graph/inference.h"

namespace coco::internal {

// `type`, with what it leaves unknown taken from `other`, which holds of the same value.
Type refine(const Type& type, const Type& other);

// A tensor of `dtype`, with as much of a shape as `a` and `b` share.
Type common_type(DType dtype, const Type& a, const Type& b);

// assign_types, for an op whose present types still hold: what they know and the rule does not
// stays.
absl::Status refine_types(Op* op, SignatureCache& cache);

}  // namespace coco::internal

#endif  // COCO_IR_GRAPH_INTERNAL_INFERENCE_REFINEMENT_H_
