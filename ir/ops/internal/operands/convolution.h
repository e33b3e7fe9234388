// What the convolutions share, wherever among their operands the weight and the bias are.
#ifndef COCO_IR_OPS_INTERNAL_OPERANDS_CONVOLUTION_H_
#define COCO_IR_OPS_INTERNAL_OPERANDS_CONVOLUTION_H_

#include <cstddef>
#include <cstdint>

#include "coco/ir/graph/interfaces.h"
#include "coco/ir/graph/type_context.h"
#include "coco/ir/ops/window.h"

namespace coco::internal {

// The shape of the result. The input is the first operand.
absl::StatusOr<Shape> convolved_shape(const TypeContext& context, const Sliding& sliding,
                                      int64_t group, size_t weight, size_t bias);

// Fails unless the operand is absent, or has an element for each of the `channels`.
absl::Status check_bias(const TypeContext& context, size_t bias, const Dim& channels);

// With unknown sizes if the weight has no rank.
Shape weight_shape(const Value* weight, size_t spatial_axes);

// Each element of `source` meets one weight of each index after the first.
Work convolution_work(const Value* source, const Shape& weight);

}  // namespace coco::internal

#endif  // COCO_IR_OPS_INTERNAL_OPERANDS_CONVOLUTION_H_
