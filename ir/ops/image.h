// Ops that put patches, maxima or a crop back into an image.
#ifndef COCO_IR_OPS_IMAGE_H_
#define COCO_IR_OPS_IMAGE_H_

#include <vector>

#include "coco/ir/ops/internal/pure_op.h"

namespace coco {

// Adds each column to the place of its window. An empty list gives each axis the usual default.
// columns [N, C * taps, positions], image_shape, window -> [N, C, image_shape...]
struct Col2Im : internal::PureOp<Col2Im> {
  static constexpr char kName[] = "coco.Col2Im";
  static constexpr char kOperands[] = "columns, image_shape, window";
  enum Operand { kColumns, kImageShape, kWindow };
  struct Attributes {
    std::vector<int64_t> stride;
    std::vector<int64_t> padding;
    std::vector<int64_t> dilation;
    COCO_ATTRIBUTES(stride, padding, dilation);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
};

// Zeros, but for each element of x at its index, as MaxPoolIndices gives them. The result has the
// shape `shape`, or else that of the smallest input from which such a pool gives x.
struct MaxUnpool : internal::PureOp<MaxUnpool> {
  static constexpr char kName[] = "coco.MaxUnpool";
  static constexpr char kOperands[] = "x, indices, shape?";
  enum Operand { kX, kIndices, kShape };
  struct Attributes {
    std::vector<int64_t> window;
    std::vector<int64_t> stride;  // Either may be empty, for ones and for zeros.
    std::vector<int64_t> padding;
    COCO_ATTRIBUTES(window, stride, padding);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
};

// Crops or pads with zeros to `shape`, about the centre. An odd element goes or comes at the end.
struct CenterCropPad : internal::PureOp<CenterCropPad> {
  static constexpr char kName[] = "coco.CenterCropPad";
  static constexpr char kOperands[] = "x, shape";
  enum Operand { kX, kShape };
  struct Attributes {
    std::vector<int64_t> axes;  // Those that `shape` is for. Empty for all.
    COCO_ATTRIBUTES(axes);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
};

namespace internal {

// An attribute with an entry for each of `count` axes, which is `otherwise` if the list is empty.
absl::StatusOr<std::vector<int64_t>> per_axis(absl::string_view name, Sizes list, size_t count,
                                              int64_t otherwise);

using ImageOps = OpList<Col2Im, MaxUnpool, CenterCropPad>;

}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_IMAGE_H_
