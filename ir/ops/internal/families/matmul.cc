#include "coco/ir/ops/matmul.h"

#include <algorithm>
#include <utility>

#include "coco/ir/graph/interfaces.h"
#include "coco/ir/ops/elementwise.h"

namespace coco {
namespace {

absl::Status check_inner(const TypeContext& context, size_t b, const Dim& of_a, const Dim& of_b) {
  if (!never_equal(of_a, of_b)) return absl::OkStatus();
  return context.mismatch(b, "an inner dimension of ", of_a.to_string(), " to match a, which is ",
                          context.type(0).to_string());
}

}  // namespace

absl::StatusOr<Type> internal::infer_product(const TypeContext& context, size_t second,
                                             DType dtype) {
  for (const size_t operand : {size_t{0}, second}) {
    if (!context.type(operand).has_rank()) return Type::unranked(dtype);
    if (context.type(operand).rank() == 0) return context.mismatch(operand, "rank 1 or more");
  }
  const absl::Span<const Dim> a = context.type(0).shape();
  const absl::Span<const Dim> b = context.type(second).shape();
  const size_t a_batch = std::max<size_t>(a.size(), 2) - 2;
  const size_t b_batch = std::max<size_t>(b.size(), 2) - 2;
  COCO_RETURN_IF_ERROR(check_inner(context, second, a.back(), b[b_batch]));

  COCO_ASSIGN_OR_RETURN(Shape result, broadcast(a.first(a_batch), b.first(b_batch)));
  if (a.size() > 1) result.push_back(a[a_batch]);
  if (b.size() > 1) result.push_back(b.back());
  return Type(dtype, std::move(result));
}

absl::StatusOr<Type> Gemm::infer(const TypeContext& context, const Attributes& attributes) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(internal::kWideNumberTypes));
  COCO_ASSIGN_OR_RETURN(Shape a, context.shape(kA, 2));
  COCO_ASSIGN_OR_RETURN(Shape b, context.shape(kB, 2));
  if (attributes.trans_a) std::swap(a[0], a[1]);
  if (attributes.trans_b) std::swap(b[0], b[1]);
  COCO_RETURN_IF_ERROR(check_inner(context, kB, a[1], b[0]));

  Shape result = {a[0], b[1]};
  COCO_RETURN_IF_ERROR(internal::check_stretches(context, kC, result));
  return Type(dtype, std::move(result));
}

absl::StatusOr<Type> MatMul::infer(const TypeContext& context) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(internal::kWideNumberTypes));
  return internal::infer_product(context, 1, dtype);
}

absl::StatusOr<Type> MatMulInteger::infer(const TypeContext& context) {
  for (const size_t matrix : {kA, kB}) {
    const size_t zero_point = matrix + kAZeroPoint;
    COCO_RETURN_IF_ERROR(context.dtype({DType::kI8, DType::kU8}, {matrix, zero_point}).status());
    const bool has_ranks = context.has(zero_point) && context.type(zero_point).has_rank() &&
                           context.type(matrix).has_rank();
    if (!has_ranks) continue;
    absl::Span<const Dim> shape = context.type(matrix).shape();
    if (matrix == kA && shape.size() > 1 && context.type(zero_point).rank() == 1)
      shape.remove_suffix(1);
    COCO_RETURN_IF_ERROR(internal::check_stretches(context, zero_point, shape));
  }
  return internal::infer_product(context, kB, DType::kI32);
}

namespace {

using Axis = AxisMap::Axis;

}  // namespace

std::optional<Work> internal::product_work(const Op* op, bool is_transposed) {
  const Type& a = op->operand(0)->type();
  const Dim inner = a.has_rank() ? a.shape()[is_transposed ? 0 : a.rank() - 1] : Dim();
  return Work{op->result()->type().num_elements() * inner};
}

std::optional<AxisMap> Gemm::axis_map() const {
  std::optional<AxisMap> map = AxisMap::aligned(this, 3);
  if (!map) return map;
  map->operands[kA][1] = map->operands[kB][0] = Axis::dropped();
  if (attributes().trans_a) std::swap(map->operands[kA][0], map->operands[kA][1]);
  if (attributes().trans_b) std::swap(map->operands[kB][0], map->operands[kB][1]);
  return map;
}

std::optional<Weights> Gemm::weights() const {
  Weights weights{kB, kC, /*weight_axis=*/attributes().trans_b ? 0U : 1U};
  weights.bias_factor = attributes().beta;
  return weights;
}

std::optional<Work> Gemm::work() const {
  return internal::product_work(this, attributes().trans_a);
}

std::optional<AxisMap> MatMul::axis_map() const {
  const Type& a = operand(0)->type();
  const Type& b = operand(1)->type();
  if (!a.has_rank() || !b.has_rank()) return std::nullopt;
  const size_t batch = std::max({a.rank(), b.rank(), size_t{2}}) - 2;
  AxisMap map{{{}, {}}};
  for (const size_t side : {0, 1}) {
    const size_t own = std::max<size_t>(operand(side)->type().rank(), 2) - 2;
    for (size_t axis = batch - own; axis < batch; ++axis)
      map.operands[side].push_back(Axis::parallel(axis));
  }
  if (a.rank() > 1) map.operands[0].push_back(Axis::parallel(batch));
  for (std::vector<Axis>& axes : map.operands) axes.push_back(Axis::dropped());
  if (b.rank() > 1) map.operands[1].push_back(Axis::parallel(batch + (a.rank() > 1 ? 1 : 0)));
  return map;
}

std::optional<Weights> MatMul::weights() const {
  const Type& b = operand(1)->type();
  if (!b.has_rank() || b.rank() < 2 || !result()->type().has_rank()) return std::nullopt;
  return Weights{1, std::nullopt, b.rank() - 1, result()->type().rank() - 1};
}

std::optional<Work> MatMul::work() const {
  return internal::product_work(this, /*is_transposed=*/false);
}

std::optional<Work> MatMulInteger::work() const {
  return internal::product_work(this, /*is_transposed=*/false);
}

}  // namespace coco
