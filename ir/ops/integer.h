// Float ops as a chip runs them: on quantised integers. See docs/integers.md.
#ifndef COCO_IR_OPS_INTEGER_H_
#define COCO_IR_OPS_INTEGER_H_

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "coco/ir/ops/activation.h"
#include "coco/ir/ops/channels_last.h"
#include "coco/ir/ops/compound.h"
#include "coco/ir/ops/math.h"
#include "coco/ir/ops/matmul.h"
#include "coco/ir/ops/quantization_params.h"
#include "coco/ir/ops/reduction.h"
#include "coco/ir/ops/reshape.h"
#include "coco/ir/ops/resize.h"

namespace coco {

// How a result is brought to its scale.
enum class IntegerRounding : uint8_t {
  kTwice,         // In fixed point, as TFLite Micro does: after a product, and after a shift.
  kOnce,          // In fixed point, after both.
  kAwayFromZero,  // In f32, with halves going that way.
  kToEven,        // In f32, as in ONNX.
};
constexpr const char* enum_names(IntegerRounding /*unused*/) {
  return "twice, once, away_from_zero, to_even";
}

// What an integer op has beyond the attributes of its float op.
struct IntegerScaling {
  // The least and the greatest result of that type, given `min` and `max`.
  std::pair<int64_t, int64_t> range(DType dtype) const;

  QuantizationParams input{};  // Of the first operand.
  QuantizationParams other{};  // Of the second: a weight, or the other side of an Add.
  // If it is not null, f32[channels] takes the place of a weight's one scale. A bias has the scale
  // of the input times that of the weight.
  Tensor channel_scales{};
  QuantizationParams output{};
  DType output_dtype = DType::kUnknown;  // By default that of the first operand.
  // A fused activation, which clamps the real result.
  float min = -std::numeric_limits<float>::infinity();
  float max = std::numeric_limits<float>::infinity();
  IntegerRounding rounding = IntegerRounding::kTwice;
};

inline constexpr DTypeSet kQuantizedTypes = {DType::kI8, DType::kU8, DType::kI16};

// An integer op, taken apart.
struct IntegerForm {
  // Nothing unless they are those of an Integer<T>.
  static std::optional<IntegerForm> of(const AnyAttributes& attributes);
  static bool is_declared_by(const OpKind& kind);

  // Those of Integer<T>, if `float_op` is such a T.
  std::optional<AnyAttributes> attributes() const;
  // Whether it is quantised, and not a parameter such as a list of axes.
  bool scales_operand(size_t index) const;
  // The axis of the weight that IntegerScaling::channel_scales runs along. -1 is the last.
  int64_t weight_axis() const;

  AnyAttributes float_op;
  IntegerScaling scaling;
};

namespace internal {

template <size_t Size>
constexpr std::array<char, Size> join_text(const char* first, const char* second,
                                           const char* third = "") {
  std::array<char, Size> joined{};
  size_t end = 0;
  for (const char* piece : {first, second, third}) {
    for (; *piece != '\0'; ++piece) joined[end++] = *piece;
  }
  return joined;
}

template <class T>
inline constexpr auto kIntegerName =
    join_text<48>("coco.Integer", T::kName + std::char_traits<char>::length("coco."));
template <class Base>
inline constexpr auto kIntegerFieldNames =
    join_text<320>(Base::kFieldNames, *Base::kFieldNames == '\0' ? "" : ", ",
                   "input_scale, input_zero_point, other_scale, other_zero_point, channel_scales, "
                   "output_scale, output_zero_point, output_dtype, min, max, rounding");

// In text, the fields of both parts are one list.
template <class Base>
struct IntegerAttributes {
  template <class F>
  auto coco_with_fields(F&& use) {
    return float_op.coco_with_fields([&](auto&... own) {
      auto& [input, other, channel_scales, output, output_dtype, min, max, rounding] = scaling;
      return use(own..., input.scale, input.zero_point, other.scale, other.zero_point,
                 channel_scales, output.scale, output.zero_point, output_dtype, min, max, rounding);
    });
  }
  static constexpr const char* kFieldNames = kIntegerFieldNames<Base>.data();

  Base float_op{};
  IntegerScaling scaling{};
};

absl::StatusOr<Type> infer_integer(const TypeContext& context, const IntegerForm& form);
Value* expand_integer(Builder& builder, Operands operands, const IntegerForm& form);
template <class Interface>
std::optional<Interface> ask_integer(const Op* op);

}  // namespace internal

// T on operands of kQuantizedTypes, and a bias of i32 or i64. It is defined as DequantizeLinear, T,
// Clip and QuantizeLinear. Its kernel works in integers, and may differ from that by a step. T is
// one of those that are listed below. Integer<Identity> changes a scale, and also takes f32.
template <class T>
struct Integer : internal::PureOp<Integer<T>> {
  using FloatOp = T;
  static constexpr const char* kName = internal::kIntegerName<T>.data();
  static constexpr const char* kOperands = T::kOperands;
  static constexpr Traits kTraits = kPure | (T::kTraits & kElementwise);
  using Attributes = internal::IntegerAttributes<typename T::Attributes>;
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes) {
    return internal::infer_integer(context, form_of(attributes));
  }
  static std::vector<Value*> expand(Builder& builder, Operands operands,
                                    const Attributes& attributes) {
    return {internal::expand_integer(builder, operands, form_of(attributes))};
  }

  // Those of T but Weights, since no float can be moved into integers.
  using Interfaces =
      std::conditional_t<internal::kImplements<T, SlidingWindow>,
                         Implements<AxisMap, SlidingWindow, Work>,
                         std::conditional_t<internal::kImplements<T, Work>, Implements<Work>,
                                            std::conditional_t<internal::kImplements<T, AxisMap>,
                                                               Implements<AxisMap>, Implements<>>>>;
  std::optional<AxisMap> axis_map() const { return internal::ask_integer<AxisMap>(this); }
  std::optional<SlidingWindow> sliding_window() const {
    return internal::ask_integer<SlidingWindow>(this);
  }
  std::optional<Work> work() const { return internal::ask_integer<Work>(this); }

 private:
  static IntegerForm form_of(const Attributes& attributes) {
    return {AnyAttributes::of<T>(attributes.float_op), attributes.scaling};
  }
};

namespace internal {
template <class... Types>
using IntegersOf = OpList<Integer<Types>...>;
using IntegerOps =
    IntegersOf<ChannelsLast<Conv2D>, ChannelsLast<ConvTranspose2D>, ChannelsLast<AvgPool2D>,
               ChannelsLast<MaxPool2D>, Linear, MatMul, ReduceMean, ReduceSum, Resize, Softmax, Add,
               Sub, Mul, SquaredDifference, Identity, ReLU, LeakyReLU, PReLU, HardSwish, Sigmoid,
               Tanh, Rsqrt, Elu, Gelu, Exp>;
}  // namespace internal

}  // namespace coco

#endif  // COCO_IR_OPS_INTEGER_H_
