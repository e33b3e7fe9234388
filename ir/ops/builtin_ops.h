// The families of ops that ir.h includes. Later families have headers that it does not.
#ifndef COCO_IR_OPS_BUILTIN_OPS_H_
#define COCO_IR_OPS_BUILTIN_OPS_H_

// IWYU pragma: begin_exports
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/op_set.h"
#include "coco/ir/ops/activation.h"
#include "coco/ir/ops/bitwise.h"
#include "coco/ir/ops/call.h"
#include "coco/ir/ops/control_flow.h"
#include "coco/ir/ops/conv.h"
#include "coco/ir/ops/conversion.h"
#include "coco/ir/ops/creation.h"
#include "coco/ir/ops/einsum.h"
#include "coco/ir/ops/elementwise.h"
#include "coco/ir/ops/flat_softmax.h"
#include "coco/ir/ops/indexing.h"
#include "coco/ir/ops/logic.h"
#include "coco/ir/ops/math.h"
#include "coco/ir/ops/matmul.h"
#include "coco/ir/ops/movement.h"
#include "coco/ir/ops/normalization.h"
#include "coco/ir/ops/pool.h"
#include "coco/ir/ops/quantization.h"
#include "coco/ir/ops/ranking.h"
#include "coco/ir/ops/reduction.h"
#include "coco/ir/ops/reshape.h"
#include "coco/ir/ops/resize.h"
#include "coco/ir/ops/sequence.h"
#include "coco/ir/ops/slicing.h"
// IWYU pragma: end_exports

namespace coco {

// Every op that coco declares, except Opaque, which has no name of its own.
OpSet builtin_ops();

}  // namespace coco

#endif  // COCO_IR_OPS_BUILTIN_OPS_H_
