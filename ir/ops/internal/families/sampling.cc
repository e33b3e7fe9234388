#include "coco/ir/ops/sampling.h"

#include <utility>

#include "coco/ir/graph/interfaces.h"
#include "coco/ir/ops/internal/operands/convolution.h"
#include "coco/ir/ops/internal/operands/parameter_operands.h"

namespace coco {

absl::StatusOr<Type> GridSample::infer(const TypeContext& context) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kComputableTypes, {kX}));
  COCO_RETURN_IF_ERROR(context.dtype(kFloatTypes, {kGrid}).status());
  const size_t ranked = context.type(kX).has_rank() ? kX : kGrid;
  if (!context.type(ranked).has_rank()) return Type::unranked(dtype);
  const size_t rank = context.type(ranked).rank();
  if (rank < 3) return context.mismatch(ranked, "rank 3 or more");
  if (rank > 5) return absl::UnimplementedError("it samples more than 3 axes");
  COCO_ASSIGN_OR_RETURN(const Shape x, context.shape(kX, rank));
  COCO_ASSIGN_OR_RETURN(Shape shape, context.shape(kGrid, rank));
  Shape expected = shape;
  expected.front() = x[0];
  expected.back() = static_cast<int64_t>(rank - 2);
  COCO_RETURN_IF_ERROR(internal::check_shape(context, kGrid, expected));
  shape.pop_back();
  shape[0] = *unify(x[0], shape[0]);
  shape.insert(shape.begin() + 1, x[1]);
  return Type(dtype, std::move(shape));
}

absl::StatusOr<Type> AffineGrid::infer(const TypeContext& context) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kFloatTypes, {kTheta}));
  COCO_ASSIGN_OR_RETURN(std::optional<Shape> shape, internal::sizes_operand(context, kSize));
  if (!shape) return Type::unranked(dtype);
  if (shape->size() != 4 && shape->size() != 5) return context.mismatch(kSize, "4 or 5 sizes");
  const auto axes = static_cast<int64_t>(shape->size() - 2);
  COCO_RETURN_IF_ERROR(internal::check_shape(context, kTheta, {shape->front(), axes, axes + 1}));
  shape->erase(shape->begin() + 1);
  shape->push_back(axes);
  return Type(dtype, *std::move(shape));
}

absl::StatusOr<Type> DeformConv2D::infer(const TypeContext& context, const Attributes& attributes) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kFloatTypes));
  const internal::Sliding sliding(attributes.stride, attributes.dilation, attributes.padding);
  COCO_ASSIGN_OR_RETURN(
      Shape shape, internal::convolved_shape(context, sliding, attributes.group, kWeight, kBias));
  const Dim channels = (*context.shape(kInput, 4))[1];
  const int64_t groups = attributes.offset_group;
  if (groups < 1 || (channels.is_static() && channels.value() % groups != 0))
    return error("offset_group is ", groups, ", expected a divisor of the input's channels");
  const Shape weight = *context.shape(kWeight, 4);
  const Dim taps = weight[2] * weight[3] * groups;
  COCO_RETURN_IF_ERROR(
      internal::check_shape(context, kOffset, {shape[0], taps * 2, shape[2], shape[3]}));
  COCO_RETURN_IF_ERROR(internal::check_shape(context, kMask, {shape[0], taps, shape[2], shape[3]}));
  return Type(dtype, std::move(shape));
}

std::optional<Weights> DeformConv2D::weights() const { return Weights{kWeight, kBias}; }

std::optional<Work> DeformConv2D::work() const {
  return internal::convolution_work(result(), internal::weight_shape(operand(kWeight), 2));
}

}  // namespace coco
