#ifndef COCO_IR_SCRIPT_INTERNAL_EMITTING_LOOP_TYPES_H_
#define COCO_IR_SCRIPT_INTERNAL_EMITTING_LOOP_TYPES_H_

#include "absl/status/status.h"
#include "coco/ir/graph/op.h"
#include "coco/ir/script/internal/compiling/budget.h"

namespace coco::internal::script {

bool is_untyped_loop(const Op* op);

// For ops that have just been inlined, from `first` to the end of its block. A Loop from a function
// without types says nothing of what it carries. This gives its arguments the narrowest types that
// hold in every iteration, and infers the rest again. It stops narrowing if `budget` is spent.
absl::Status narrow_loop_types(Op* first, Budget& budget);

}  // namespace coco::internal::script

#endif  // COCO_IR_SCRIPT_INTERNAL_EMITTING_LOOP_TYPES_H_
