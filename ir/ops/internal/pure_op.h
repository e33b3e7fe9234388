#ifndef COCO_IR_OPS_INTERNAL_PURE_OP_H_
#define COCO_IR_OPS_INTERNAL_PURE_OP_H_

#include "absl/status/statusor.h"
#include "coco/ir/graph/op_declaration.h"
#include "coco/ir/graph/type_context.h"

namespace coco::internal {

// A family's header ends with the list of its ops, which op_families.h joins.
template <class... Types>
struct OpList {};

// The base of most built-in ops. Each means what its namesake in ONNX opset 26 means.
template <class T>
struct PureOp : OpOf<T> {
  static constexpr Traits kTraits = kPure;
};

}  // namespace coco::internal

#endif  // COCO_IR_OPS_INTERNAL_PURE_OP_H_
