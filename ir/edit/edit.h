// Surgery on graphs. Each call leaves a valid graph valid, or fails and changes nothing.
#ifndef COCO_IR_EDIT_EDIT_H_
#define COCO_IR_EDIT_EDIT_H_

// IWYU pragma: begin_exports
#include "coco/ir/edit/copy.h"
#include "coco/ir/edit/find.h"
#include "coco/ir/edit/outline.h"
#include "coco/ir/edit/ports.h"
#include "coco/ir/edit/sort.h"
// IWYU pragma: end_exports

#endif  // COCO_IR_EDIT_EDIT_H_
