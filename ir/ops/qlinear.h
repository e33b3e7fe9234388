// Convolutions and products of 8-bit integers. A scale or a zero point has one element, except that
// a weight's may have one for each output channel or column.
#ifndef COCO_IR_OPS_QLINEAR_H_
#define COCO_IR_OPS_QLINEAR_H_

#include <array>
#include <optional>
#include <vector>

#include "coco/ir/ops/conv.h"

namespace coco {

// Conv(input - input_zero_point, weight - weight_zero_point), in i32.
template <size_t Rank>
struct ConvInteger : internal::PureOp<ConvInteger<Rank>> {
  static constexpr const char* kName =
      std::array{"coco.ConvInteger1D", "coco.ConvInteger2D", "coco.ConvInteger3D"}[Rank - 1];
  static constexpr char kOperands[] = "input, weight, input_zero_point?, weight_zero_point?";
  enum Operand { kInput, kWeight, kInputZeroPoint, kWeightZeroPoint };
  using Attributes = typename Conv<Rank>::Attributes;
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
  static std::vector<Value*> expand(Builder& builder, Operands operands,
                                    const Attributes& attributes);

  using Interfaces = Implements<SlidingWindow, Work>;
  std::optional<SlidingWindow> sliding_window() const;
  std::optional<Work> work() const;
};

// ConvInteger plus an i32 bias, times input_scale * weight_scale / scale in f32, and then
// quantised.
template <size_t Rank>
struct QLinearConv : internal::PureOp<QLinearConv<Rank>> {
  static constexpr const char* kName =
      std::array{"coco.QLinearConv1D", "coco.QLinearConv2D", "coco.QLinearConv3D"}[Rank - 1];
  static constexpr char kOperands[] =
      "input, input_scale, input_zero_point, weight, weight_scale, weight_zero_point, scale, "
      "zero_point, bias?";
  enum Operand {
    kInput,
    kInputScale,
    kInputZeroPoint,
    kWeight,
    kWeightScale,
    kWeightZeroPoint,
    kScale,
    kZeroPoint,
    kBias
  };
  using Attributes = typename Conv<Rank>::Attributes;
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
  static std::vector<Value*> expand(Builder& builder, Operands operands,
                                    const Attributes& attributes);

  using Interfaces = Implements<SlidingWindow, Work>;
  std::optional<SlidingWindow> sliding_window() const;
  std::optional<Work> work() const;
};

// MatMulInteger, times a_scale * b_scale / scale in f32, and then quantised.
struct QLinearMatMul : internal::PureOp<QLinearMatMul> {
  static constexpr char kName[] = "coco.QLinearMatMul";
  static constexpr char kOperands[] =
      "a, a_scale, a_zero_point, b, b_scale, b_zero_point, scale, zero_point";
  enum Operand { kA, kAScale, kAZeroPoint, kB, kBScale, kBZeroPoint, kScale, kZeroPoint };
  static absl::StatusOr<Type> infer(const TypeContext& context);
  static std::vector<Value*> expand(Builder& builder, Operands operands);

  using Interfaces = Implements<Work>;
  std::optional<Work> work() const;
};

using ConvInteger1D = ConvInteger<1>;
using ConvInteger2D = ConvInteger<2>;
using ConvInteger3D = ConvInteger<3>;
using QLinearConv1D = QLinearConv<1>;
using QLinearConv2D = QLinearConv<2>;
using QLinearConv3D = QLinearConv<3>;

namespace internal {
using ConvIntegerOps = OpList<ConvInteger1D, ConvInteger2D, ConvInteger3D>;
using QLinearOps = OpList<QLinearConv1D, QLinearConv2D, QLinearConv3D, QLinearMatMul>;
}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_QLINEAR_H_
