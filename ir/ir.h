// Graphs and the built-in ops: all that a frontend needs.
#ifndef COCO_IR_IR_H_
#define COCO_IR_IR_H_

// IWYU pragma: begin_exports
#include "coco/ir/graph/builder.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/graph.h"
#include "coco/ir/graph/inference.h"
#include "coco/ir/graph/op_manager.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/graph/printer.h"
#include "coco/ir/graph/symbols.h"
#include "coco/ir/graph/verifier.h"
#include "coco/ir/ops/builtin_ops.h"
// IWYU pragma: end_exports

#endif  // COCO_IR_IR_H_
