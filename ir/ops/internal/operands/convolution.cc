#include "coco/ir/ops/internal/operands/convolution.h"

namespace coco::internal {

absl::StatusOr<Shape> convolved_shape(const TypeContext& context, const Sliding& sliding,
                                      int64_t group, size_t weight, size_t bias) {
  COCO_RETURN_IF_ERROR(sliding.validate());
  if (group < 1) return error("group is ", group, ", expected at least 1");
  COCO_ASSIGN_OR_RETURN(Shape shape, context.shape(0, sliding.rank() + 2));
  COCO_ASSIGN_OR_RETURN(const Shape filters, context.shape(weight, sliding.rank() + 2));

  if (const Dim channels = filters[1] * group;
      channels.is_overflow() || never_equal(shape[1], channels)) {
    return context.mismatch(0, channels.to_string(), " channels for weight ", to_string(filters),
                            " and group ", group);
  }
  if (filters[0].is_static() && filters[0].value() % group != 0)
    return context.mismatch(weight, "its output channels to be a multiple of group ", group);
  shape[1] = filters[0];
  COCO_RETURN_IF_ERROR(check_bias(context, bias, shape[1]));
  for (size_t axis = 0; axis < sliding.rank(); ++axis) {
    if (filters[axis + 2] == 0) return context.mismatch(weight, "a window of at least 1");
    COCO_ASSIGN_OR_RETURN(shape[axis + 2],
                          sliding.positions(axis, shape[axis + 2], filters[axis + 2]));
  }
  return shape;
}

absl::Status check_bias(const TypeContext& context, size_t bias, const Dim& channels) {
  if (!context.has(bias)) return absl::OkStatus();
  COCO_ASSIGN_OR_RETURN(const Shape shape, context.shape(bias, 1));
  if (!never_equal(shape[0], channels)) return absl::OkStatus();
  return context.mismatch(bias, "[", channels.to_string(), "], one for each output channel");
}

Shape weight_shape(const Value* weight, size_t spatial_axes) {
  return weight->type().has_rank() ? weight->type().shape() : Shape(spatial_axes + 2);
}

Work convolution_work(const Value* source, const Shape& weight) {
  return {source->type().num_elements() * product(absl::MakeSpan(weight).subspan(1))};
}

}  // namespace coco::internal
