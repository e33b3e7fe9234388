// Which ops there is C for. The legaliser makes the rest from those, or reports them.
#ifndef COCO_EXAMPLES_EMIT_C_C_TARGET_H_
#define COCO_EXAMPLES_EMIT_C_C_TARGET_H_

#include "coco/ir/lower/target.h"

namespace emit_c {

coco::Target target_for(const coco::Graph& graph);

}  // namespace emit_c

#endif  // COCO_EXAMPLES_EMIT_C_C_TARGET_H_
