#include "coco/ir/ops/detection.h"

#include "coco/ir/graph/interfaces.h"
#include "coco/ir/ops/internal/operands/parameter_operands.h"
#include "coco/ir/ops/window.h"

namespace coco {
namespace {

// Of a pool whose regions each cover their image, with at least `least` steps for each bin.
std::optional<Work> region_work(const Op* op, const Dim& least) {
  const Type& x = op->operand(0)->type();
  const Type& y = op->result()->type();
  if (!x.has_rank() || !y.has_rank()) return std::nullopt;
  return Work{
      0, y.num_elements() * least + y.shape()[0] * product(absl::MakeSpan(x.shape()).subspan(1))};
}

}  // namespace

absl::StatusOr<Type> NonMaxSuppression::infer(const TypeContext& context) {
  COCO_RETURN_IF_ERROR(context.dtype({DType::kF32}, {kBoxes, kScores}).status());
  COCO_ASSIGN_OR_RETURN(const Shape scores, context.shape(kScores, 3));
  COCO_RETURN_IF_ERROR(internal::check_shape(context, kBoxes, {scores[0], scores[2], 4}));
  COCO_RETURN_IF_ERROR(internal::check_one_element(context, kMaxPerClass, {DType::kI64}));
  for (const size_t threshold : {kIouThreshold, kScoreThreshold})
    COCO_RETURN_IF_ERROR(internal::check_one_element(context, threshold, {DType::kF32}));
  return Type(DType::kI64, {Dim(), 3});
}

// At worst, each box meets every other.
std::optional<Work> NonMaxSuppression::work() const {
  const Type& scores = operand(kScores)->type();
  if (!scores.has_rank()) return std::nullopt;
  return Work{0, scores.num_elements() * scores.shape()[2]};
}

absl::StatusOr<Type> RoiAlign::infer(const TypeContext& context, const Attributes& attributes) {
  COCO_RETURN_IF_ERROR(internal::check_at_least(
      "the output's size", {attributes.output_height, attributes.output_width}, 1));
  if (attributes.sampling_ratio < 0)
    return error("sampling_ratio is ", attributes.sampling_ratio, ", expected at least 0");
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kFloatTypes, {kX, kRegions}));
  COCO_RETURN_IF_ERROR(context.dtype({DType::kI64}, {kImages}).status());
  COCO_ASSIGN_OR_RETURN(const Shape x, context.shape(kX, 4));
  COCO_ASSIGN_OR_RETURN(const Shape images, context.shape(kImages, 1));
  COCO_RETURN_IF_ERROR(internal::check_shape(context, kRegions, {images[0], 4}));
  const Dim regions = *unify((*context.shape(kRegions, 2))[0], images[0]);
  return Type(dtype, {regions, x[1], attributes.output_height, attributes.output_width});
}

std::optional<Work> RoiAlign::work() const {
  return region_work(this, Dim(attributes().sampling_ratio) * attributes().sampling_ratio);
}

absl::StatusOr<Type> MaxRoiPool::infer(const TypeContext& context, const Attributes& attributes) {
  COCO_RETURN_IF_ERROR(internal::check_at_least("pooled_shape", attributes.pooled_shape, 1));
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kFloatTypes));
  COCO_ASSIGN_OR_RETURN(const Shape x, context.shape(kX, 4));
  COCO_ASSIGN_OR_RETURN(const Shape regions, context.shape(kRegions, 2));
  COCO_RETURN_IF_ERROR(internal::check_shape(context, kRegions, {regions[0], 5}));
  return Type(dtype, {regions[0], x[1], attributes.pooled_shape[0], attributes.pooled_shape[1]});
}

std::optional<Work> MaxRoiPool::work() const { return region_work(this, 1); }

}  // namespace coco
