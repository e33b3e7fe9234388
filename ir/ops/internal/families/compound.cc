#include "coco/ir/ops/compound.h"

#include "coco/ir/graph/builder.h"
#include "coco/ir/graph/interfaces.h"
#include "coco/ir/ops/internal/operands/parameter_operands.h"
#include "coco/ir/ops/math.h"
#include "coco/ir/ops/matmul.h"
#include "coco/ir/ops/movement.h"

namespace coco {

absl::StatusOr<Type> Linear::infer(const TypeContext& context) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kFloatTypes));
  COCO_ASSIGN_OR_RETURN(const Shape weight, context.shape(kWeight, 2));
  COCO_RETURN_IF_ERROR(internal::check_shape(context, kBias, {weight[0]}));
  if (!context.type(kInput).has_rank()) return Type::unranked(dtype);
  Shape shape = context.type(kInput).shape();
  if (shape.empty() || !unify(shape.back(), weight[1]))
    return context.mismatch(kInput, "a last axis of ", weight[1].to_string());
  shape.back() = weight[0];
  return Type(dtype, std::move(shape));
}

std::vector<Value*> Linear::expand(Builder& builder, Operands operands) {
  if (const Type& input = operands[kInput]->type(); input.has_rank() && input.rank() == 2) {
    Gemm::Attributes attributes;
    attributes.trans_b = true;
    return {builder.apply<Gemm>(operands, attributes)};
  }
  Value* columns = builder.apply<Transpose>({operands[kWeight]}, {{1, 0}});
  Value* product = builder.apply<MatMul>({operands[kInput], columns});
  return {operands[kBias] ? builder.apply<Add>({product, operands[kBias]}) : product};
}

std::optional<Weights> Linear::weights() const {
  if (!result()->type().has_rank()) return std::nullopt;
  return Weights{kWeight, kBias, /*weight_axis=*/0, result()->type().rank() - 1};
}

std::optional<Work> Linear::work() const {
  return internal::product_work(this, /*is_transposed=*/false);
}

std::vector<Value*> Rsqrt::expand(Builder& builder, Operands operands) {
  return {builder.apply<Reciprocal>({builder.apply<Sqrt>(operands)})};
}

std::vector<Value*> SquaredDifference::expand(Builder& builder, Operands operands) {
  Value* difference = builder.apply<Sub>(operands);
  return {builder.apply<Mul>({difference, difference})};
}

}  // namespace coco
