#ifndef COCO_IR_OPS_DETERMINANT_H_
#define COCO_IR_OPS_DETERMINANT_H_

#include <optional>

#include "coco/ir/ops/internal/pure_op.h"

namespace coco {

// The determinant of each matrix: x [..., M, M] -> [...]
struct Det : internal::PureOp<Det> {
  static constexpr char kName[] = "coco.Det";
  static constexpr char kOperands[] = "x";
  static absl::StatusOr<Type> infer(const TypeContext& context);

  using Interfaces = Implements<Work>;
  std::optional<Work> work() const;
};

namespace internal {
using DeterminantOps = OpList<Det>;
}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_DETERMINANT_H_
