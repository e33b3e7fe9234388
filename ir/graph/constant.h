#ifndef COCO_IR_GRAPH_CONSTANT_H_
#define COCO_IR_GRAPH_CONSTANT_H_

#include "coco/ir/graph/op_declaration.h"

namespace coco {

// A tensor that is part of the graph. It stands here, below the other ops, because their type
// rules read it.
struct Constant : OpOf<Constant> {
  static constexpr char kName[] = "coco.Constant";
  static constexpr Traits kTraits = kPure;
  struct Attributes {
    Tensor value;
    COCO_ATTRIBUTES(value);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
};

// The tensor that `value` is, if a Constant produces it. Otherwise, and for null, it returns null.
const Tensor* constant_of(const Value* value);

}  // namespace coco

#endif  // COCO_IR_GRAPH_CONSTANT_H_
