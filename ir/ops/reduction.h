// Ops that combine the elements along some axes.
#ifndef COCO_IR_OPS_REDUCTION_H_
#define COCO_IR_OPS_REDUCTION_H_

#include <optional>

#include "coco/ir/ops/elementwise.h"

namespace coco {
namespace internal {

struct ReductionAttributes {
  bool keepdims = true;               // A reduced axis stays, with size 1.
  bool noop_with_empty_axes = false;  // With no axes listed it reduces none, and not all.
  COCO_ATTRIBUTES(keepdims, noop_with_empty_axes);
};

absl::StatusOr<Type> infer_reduction(const TypeContext& context, DTypeSet allowed,
                                     const ReductionAttributes& attributes);

template <class T, const DTypeSet& Allowed = kWideNumberTypes>
struct ReductionOp : PureOp<T> {
  static constexpr char kOperands[] = "x, axes?";
  static constexpr const DTypeSet& kElementTypes = Allowed;
  using Attributes = ReductionAttributes;
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes) {
    return infer_reduction(context, Allowed, attributes);
  }

  using Interfaces = Implements<AxisMap>;
  std::optional<AxisMap> axis_map() const;
};

inline constexpr DTypeSet kExtremeTypes =
    kWideNumberTypes | DTypeSet{DType::kI8, DType::kU8, DType::kBool};

struct CumulativeAttributes {
  bool exclusive = false;  // Each result leaves out its own element.
  bool reverse = false;
  COCO_ATTRIBUTES(exclusive, reverse);
};

absl::StatusOr<Type> infer_cumulative(const TypeContext& context);

template <class T>
struct CumulativeOp : PureOp<T> {
  static constexpr char kOperands[] = "x, axis";
  using Attributes = CumulativeAttributes;
  static absl::StatusOr<Type> infer(const TypeContext& context) {
    return infer_cumulative(context);
  }

  using Interfaces = Implements<AxisMap>;
  std::optional<AxisMap> axis_map() const;
};

}  // namespace internal

struct ReduceSum : internal::ReductionOp<ReduceSum> {
  static constexpr char kName[] = "coco.ReduceSum";
};
struct ReduceProd : internal::ReductionOp<ReduceProd> {
  static constexpr char kName[] = "coco.ReduceProd";
  static std::optional<Shape> integers(const TypeContext& context, const Attributes& attributes);
};
// Integers round towards zero.
struct ReduceMean : internal::ReductionOp<ReduceMean> {
  static constexpr char kName[] = "coco.ReduceMean";
};

// A NaN wins either. Of no elements, each gives the far end of the type's range.
struct ReduceMin : internal::ReductionOp<ReduceMin, internal::kExtremeTypes> {
  static constexpr char kName[] = "coco.ReduceMin";
  static constexpr Traits kTraits = kPure | kKeepsValues;
};
struct ReduceMax : internal::ReductionOp<ReduceMax, internal::kExtremeTypes> {
  static constexpr char kName[] = "coco.ReduceMax";
  static constexpr Traits kTraits = kPure | kKeepsValues;
};
struct ReduceL1 : internal::ReductionOp<ReduceL1> {
  static constexpr char kName[] = "coco.ReduceL1";
};
struct ReduceL2 : internal::ReductionOp<ReduceL2> {
  static constexpr char kName[] = "coco.ReduceL2";
};
struct ReduceSumSquare : internal::ReductionOp<ReduceSumSquare> {
  static constexpr char kName[] = "coco.ReduceSumSquare";
};
struct ReduceLogSum : internal::ReductionOp<ReduceLogSum> {
  static constexpr char kName[] = "coco.ReduceLogSum";
};
struct ReduceLogSumExp : internal::ReductionOp<ReduceLogSumExp> {
  static constexpr char kName[] = "coco.ReduceLogSumExp";
};

// Running totals along one axis.
struct CumSum : internal::CumulativeOp<CumSum> {
  static constexpr char kName[] = "coco.CumSum";
};
struct CumProd : internal::CumulativeOp<CumProd> {
  static constexpr char kName[] = "coco.CumProd";
};

namespace internal {
using ReductionOps =
    OpList<ReduceSum, ReduceProd, ReduceMean, ReduceMin, ReduceMax, ReduceL1, ReduceL2,
           ReduceSumSquare, ReduceLogSum, ReduceLogSumExp, CumSum, CumProd>;
}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_REDUCTION_H_
