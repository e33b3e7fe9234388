// Matrix products.
#ifndef COCO_IR_OPS_MATMUL_H_
#define COCO_IR_OPS_MATMUL_H_

#include "coco/ir/ops/internal/pure_op.h"

namespace coco {

// alpha * a [M, K] * b [K, N] + beta * c, where a and b may be given transposed and c broadcasts.
struct Gemm : internal::PureOp<Gemm> {
  static constexpr char kName[] = "coco.Gemm";
  static constexpr char kOperands[] = "a, b, c?";
  enum Operand { kA, kB, kC };
  struct Attributes {
    float alpha = 1;
    float beta = 1;
    bool trans_a = false;
    bool trans_b = false;
    COCO_ATTRIBUTES(alpha, beta, trans_a, trans_b);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);

  using Interfaces = Implements<AxisMap, Weights, Work>;
  std::optional<AxisMap> axis_map() const;
  std::optional<Weights> weights() const;
  std::optional<Work> work() const;
};

// a [..., M, K] * b [..., K, N], as numpy.matmul: leading axes broadcast, and either may be a
// vector.
struct MatMul : internal::PureOp<MatMul> {
  static constexpr char kName[] = "coco.MatMul";
  static constexpr char kOperands[] = "a, b";
  static absl::StatusOr<Type> infer(const TypeContext& context);

  using Interfaces = Implements<AxisMap, Weights, Work>;
  std::optional<AxisMap> axis_map() const;
  std::optional<Weights> weights() const;
  std::optional<Work> work() const;
};

// MatMul(a - a_zero_point, b - b_zero_point), from 8-bit integers to i32. A zero point broadcasts
// to its matrix, except that a list has one for each row of a.
struct MatMulInteger : internal::PureOp<MatMulInteger> {
  static constexpr char kName[] = "coco.MatMulInteger";
  static constexpr char kOperands[] = "a, b, a_zero_point?, b_zero_point?";
  enum Operand { kA, kB, kAZeroPoint, kBZeroPoint };
  static absl::StatusOr<Type> infer(const TypeContext& context);

  using Interfaces = Implements<Work>;
  std::optional<Work> work() const;
};

namespace internal {

// Of the first operand times the operand `second`, as in MatMul.
absl::StatusOr<Type> infer_product(const TypeContext& context, size_t second, DType dtype);
std::optional<Work> product_work(const Op* op, bool is_transposed);

using MatMulOps = OpList<Gemm, MatMul, MatMulInteger>;

}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_MATMUL_H_
