// Ops that combine the elements along some axes.
#ifndef COCO_IR_OPS_REDUCTION_H_
#define COCO_IR_OPS_REDUCTION_H_

#include "coco/ir/ops/pure_op.h"

namespace coco {
namespace internal {

struct ReductionAttributes {
  bool keepdims = true;               // A reduced axis stays, with size 1.
  bool noop_with_empty_axes = false;  // With no axes listed it reduces none, and not all.
  COCO_ATTRIBUTES(keepdims, noop_with_empty_axes);
};

absl::StatusOr<Type> infer_reduction(const TypeContext& context, DTypeSet allowed,
                                     const ReductionAttributes& attributes);

template <class T, const DTypeSet& Allowed = kNumberTypes>
struct ReductionOp : PureOp<T> {
  static constexpr char kOperands[] = "x, axes?";
  static constexpr const DTypeSet& kElementTypes = Allowed;
  using Attributes = ReductionAttributes;
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes) {
    return infer_reduction(context, Allowed, attributes);
  }
};

}  // namespace internal

// Integers round towards zero.
struct ReduceMean : internal::ReductionOp<ReduceMean> {
  static constexpr char kName[] = "coco.ReduceMean";
};

}  // namespace coco

#endif  // COCO_IR_OPS_REDUCTION_H_
