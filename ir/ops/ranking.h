// Ops that find the largest or smallest elements along an axis.
#ifndef COCO_IR_OPS_RANKING_H_
#define COCO_IR_OPS_RANKING_H_

#include <vector>

#include "coco/ir/ops/internal/pure_op.h"

namespace coco {
namespace internal {

struct ArgExtremeAttributes {
  int64_t axis = 0;
  bool keepdims = true;
  bool select_last_index = false;  // Among equals.
  COCO_ATTRIBUTES(axis, keepdims, select_last_index);
};

absl::StatusOr<Type> infer_arg_extreme(const TypeContext& context,
                                       const ArgExtremeAttributes& attributes);

template <class T>
struct ArgExtremeOp : PureOp<T> {
  static constexpr char kOperands[] = "x";
  using Attributes = ArgExtremeAttributes;
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes) {
    return infer_arg_extreme(context, attributes);
  }

  using Interfaces = Implements<AxisMap>;
  std::optional<AxisMap> axis_map() const;
};

}  // namespace internal

// A NaN wins either, as in NumPy.
struct ArgMax : internal::ArgExtremeOp<ArgMax> {
  static constexpr char kName[] = "coco.ArgMax";
};
struct ArgMin : internal::ArgExtremeOp<ArgMin> {
  static constexpr char kName[] = "coco.ArgMin";
};

// The k best values, and their indices. Among equals the earlier is better. A NaN is the largest.
struct TopK : internal::PureOp<TopK> {
  static constexpr char kName[] = "coco.TopK";
  static constexpr char kOperands[] = "x, k";
  static constexpr Traits kTraits = kPure | kKeepsValues;
  static constexpr int kResults = 2;
  struct Attributes {
    int64_t axis = -1;
    bool largest = true;
    bool sorted = true;  // Otherwise a backend may give them in any order.
    COCO_ATTRIBUTES(axis, largest, sorted);
  };
  static absl::StatusOr<std::vector<Type>> infer(const TypeContext& context,
                                                 const Attributes& attributes);

  using Interfaces = Implements<AxisMap>;
  std::optional<AxisMap> axis_map() const;
};

namespace internal {
using RankingOps = OpList<ArgMax, ArgMin, TopK>;
}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_RANKING_H_
