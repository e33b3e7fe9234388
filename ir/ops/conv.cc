#include "coco/ir/ops/conv.h"

#include <utility>

namespace coco::internal {

absl::StatusOr<Type> infer_conv(const TypeContext& context, const Sliding& sliding, int64_t group) {
  COCO_RETURN_IF_ERROR(sliding.validate());
  if (group < 1) return error("group is ", group, ", expected at least 1");
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kFloatTypes));
  COCO_ASSIGN_OR_RETURN(Shape shape, context.shape(Conv2D::kInput, sliding.rank() + 2));
  COCO_ASSIGN_OR_RETURN(const Shape weight, context.shape(Conv2D::kWeight, sliding.rank() + 2));

  if (const Dim channels = weight[1] * group;
      channels.is_overflow() || never_equal(shape[1], channels)) {
    return context.mismatch(Conv2D::kInput, channels.to_string(), " channels for weight ",
                            to_string(weight), " and group ", group);
  }
  if (weight[0].is_static() && weight[0].value() % group != 0) {
    return context.mismatch(Conv2D::kWeight, "its output channels to be a multiple of group ",
                            group);
  }
  shape[1] = weight[0];
  if (context.has(Conv2D::kBias)) {
    COCO_ASSIGN_OR_RETURN(const Shape bias, context.shape(Conv2D::kBias, 1));
    if (never_equal(bias[0], weight[0])) {
      return context.mismatch(Conv2D::kBias, "[", weight[0].to_string(),
                              "], one for each output channel");
    }
  }
  for (size_t axis = 0; axis < sliding.rank(); ++axis) {
    if (weight[axis + 2] == 0) return context.mismatch(Conv2D::kWeight, "a window of at least 1");
    COCO_ASSIGN_OR_RETURN(shape[axis + 2],
                          sliding.positions(axis, shape[axis + 2], weight[axis + 2]));
  }
  return Type(dtype, std::move(shape));
}

}  // namespace coco::internal
