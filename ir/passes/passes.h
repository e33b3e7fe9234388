#ifndef COCO_IR_PASSES_PASSES_H_
#define COCO_IR_PASSES_PASSES_H_

// IWYU pragma: begin_exports
#include "coco/ir/rewrite/match.h"
#include "coco/ir/rewrite/pass_manager.h"
// IWYU pragma: end_exports

namespace coco {

// coco's own passes, and the pipelines "simplify" and "default". See docs/passes.md.
PassManager builtin_passes();

}  // namespace coco

#endif  // COCO_IR_PASSES_PASSES_H_
