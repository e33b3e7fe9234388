// Linear quantisation. A scale, and a zero point of the same shape, has one element, or one for
// each index along `axis`, or with a `block_size` the shape of x with one for each block along
// `axis`.
#ifndef COCO_IR_OPS_QUANTIZATION_H_
#define COCO_IR_OPS_QUANTIZATION_H_

#include <vector>

#include "coco/ir/ops/internal/pure_op.h"

namespace coco {

// round(x / scale) + zero_point, saturated. Halves go to the even neighbour.
struct QuantizeLinear : internal::PureOp<QuantizeLinear> {
  static constexpr char kName[] = "coco.QuantizeLinear";
  static constexpr char kOperands[] = "x, scale, zero_point?";
  enum Operand { kX, kScale, kZeroPoint };
  struct Attributes {
    int64_t axis = 1;
    int64_t block_size = 0;
    DType output_dtype = DType::kUnknown;  // By default the zero point's, or else u8.
    DType precision = DType::kUnknown;     // Of the division. By default the scale's.
    bool saturate = true;                  // For the 8-bit floats only.
    COCO_ATTRIBUTES(axis, block_size, output_dtype, precision, saturate);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);

  using Interfaces = Implements<AxisMap>;
  std::optional<AxisMap> axis_map() const;
};

// (x - zero_point) * scale
struct DequantizeLinear : internal::PureOp<DequantizeLinear> {
  static constexpr char kName[] = "coco.DequantizeLinear";
  static constexpr char kOperands[] = "x, scale, zero_point?";
  enum Operand { kX, kScale, kZeroPoint };
  struct Attributes {
    int64_t axis = 1;
    int64_t block_size = 0;
    DType output_dtype = DType::kUnknown;  // By default the scale's.
    COCO_ATTRIBUTES(axis, block_size, output_dtype);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);

  using Interfaces = Implements<AxisMap>;
  std::optional<AxisMap> axis_map() const;
};

// f32 to u8, over the range that holds x and 0. The results are y, its scale and its zero point.
struct DynamicQuantizeLinear : internal::PureOp<DynamicQuantizeLinear> {
  static constexpr char kName[] = "coco.DynamicQuantizeLinear";
  static constexpr char kOperands[] = "x";
  static constexpr int kResults = 3;
  static absl::StatusOr<std::vector<Type>> infer(const TypeContext& context);
};

namespace internal {
using QuantizationOps = OpList<QuantizeLinear, DequantizeLinear, DynamicQuantizeLinear>;
}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_QUANTIZATION_H_
