// Pooling, written once for 1 to 3 spatial axes: [N, C, spatial...] -> [N, C, positions...]
#ifndef COCO_IR_OPS_POOL_H_
#define COCO_IR_OPS_POOL_H_

#include <array>

#include "coco/ir/ops/internal/pure_op.h"
#include "coco/ir/ops/window.h"

namespace coco {
namespace internal {
absl::StatusOr<Type> infer_pool(const TypeContext& context, DTypeSet allowed, Sizes window,
                                const Sliding& sliding);
absl::Status check_norm_order(int64_t p);
inline constexpr DTypeSet kMaxPoolTypes = kFloatTypes | DTypeSet{DType::kI8, DType::kU8};
}  // namespace internal

// What an average is divided by: the taps that fall on the input, or those on its padding too.
enum class Divisor : uint8_t { kPaddingExcluded, kPaddingIncluded };
constexpr const char* enum_names(Divisor /*unused*/) {
  return "padding_excluded, padding_included";
}

template <size_t Rank>
struct AvgPool : internal::PureOp<AvgPool<Rank>> {
  static constexpr const char* kName =
      std::array{"coco.AvgPool1D", "coco.AvgPool2D", "coco.AvgPool3D"}[Rank - 1];
  static constexpr char kOperands[] = "input";
  struct Attributes {
    Window<Rank> window;
    Stride<Rank> stride;
    Padding<Rank> padding;
    Dilation<Rank> dilation;
    Divisor divisor = Divisor::kPaddingExcluded;
    bool ceil_mode = false;  // Keeps a last window that only partly fits.
    AutoPad auto_pad = AutoPad::kExplicit;
    COCO_ATTRIBUTES(window, stride, padding, dilation, divisor, ceil_mode, auto_pad);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes) {
    return internal::infer_pool(context, kFloatTypes, attributes.window,
                                internal::Sliding(attributes, attributes.ceil_mode));
  }

  using Interfaces = Implements<AxisMap, SlidingWindow, Work>;
  std::optional<AxisMap> axis_map() const;
  std::optional<SlidingWindow> sliding_window() const;
  std::optional<Work> work() const;
};

// Padding never wins the maximum.
template <size_t Rank>
struct MaxPool : internal::PureOp<MaxPool<Rank>> {
  static constexpr const char* kName =
      std::array{"coco.MaxPool1D", "coco.MaxPool2D", "coco.MaxPool3D"}[Rank - 1];
  static constexpr char kOperands[] = "input";
  static constexpr Traits kTraits = kPure | kKeepsValues;
  struct Attributes {
    Window<Rank> window;
    Stride<Rank> stride;
    Padding<Rank> padding;
    Dilation<Rank> dilation;
    bool ceil_mode = false;
    AutoPad auto_pad = AutoPad::kExplicit;
    COCO_ATTRIBUTES(window, stride, padding, dilation, ceil_mode, auto_pad);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes) {
    return internal::infer_pool(context, internal::kMaxPoolTypes, attributes.window,
                                internal::Sliding(attributes, attributes.ceil_mode));
  }

  using Interfaces = Implements<AxisMap, SlidingWindow, Work>;
  std::optional<AxisMap> axis_map() const;
  std::optional<SlidingWindow> sliding_window() const;
  std::optional<Work> work() const;
};

// The second result of ONNX's MaxPool: where each maximum first occurs in the flattened input.
template <size_t Rank>
struct MaxPoolIndices : internal::PureOp<MaxPoolIndices<Rank>> {
  static constexpr const char* kName = std::array{"coco.MaxPoolIndices1D", "coco.MaxPoolIndices2D",
                                                  "coco.MaxPoolIndices3D"}[Rank - 1];
  static constexpr char kOperands[] = "input";
  struct Attributes {
    Window<Rank> window;
    Stride<Rank> stride;
    Padding<Rank> padding;
    Dilation<Rank> dilation;
    bool ceil_mode = false;
    AutoPad auto_pad = AutoPad::kExplicit;
    int64_t storage_order = 0;  // With 1, the spatial axes are flattened in column-major order.
    COCO_ATTRIBUTES(window, stride, padding, dilation, ceil_mode, auto_pad, storage_order);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes) {
    if (attributes.storage_order != 0 && attributes.storage_order != 1) {
      return error("storage_order is ", attributes.storage_order, ", expected 0 or 1");
    }
    COCO_ASSIGN_OR_RETURN(
        const Type maxima,
        internal::infer_pool(context, internal::kMaxPoolTypes, attributes.window,
                             internal::Sliding(attributes, attributes.ceil_mode)));
    return maxima.with_dtype(DType::kI64);
  }

  using Interfaces = Implements<SlidingWindow, Work>;
  std::optional<SlidingWindow> sliding_window() const;
  std::optional<Work> work() const;
};

// sum(|x|^p)^(1/p)
template <size_t Rank>
struct LpPool : internal::PureOp<LpPool<Rank>> {
  static constexpr const char* kName =
      std::array{"coco.LpPool1D", "coco.LpPool2D", "coco.LpPool3D"}[Rank - 1];
  static constexpr char kOperands[] = "input";
  struct Attributes {
    Window<Rank> window;
    Stride<Rank> stride;
    Padding<Rank> padding;
    Dilation<Rank> dilation;
    bool ceil_mode = false;
    AutoPad auto_pad = AutoPad::kExplicit;
    int64_t p = 2;
    COCO_ATTRIBUTES(window, stride, padding, dilation, ceil_mode, auto_pad, p);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes) {
    COCO_RETURN_IF_ERROR(internal::check_norm_order(attributes.p));
    return internal::infer_pool(context, kFloatTypes, attributes.window,
                                internal::Sliding(attributes, attributes.ceil_mode));
  }

  using Interfaces = Implements<AxisMap, SlidingWindow, Work>;
  std::optional<AxisMap> axis_map() const;
  std::optional<SlidingWindow> sliding_window() const;
  std::optional<Work> work() const;
};

using AvgPool1D = AvgPool<1>;
using AvgPool2D = AvgPool<2>;
using AvgPool3D = AvgPool<3>;
using MaxPool1D = MaxPool<1>;
using MaxPool2D = MaxPool<2>;
using MaxPool3D = MaxPool<3>;
using MaxPoolIndices1D = MaxPoolIndices<1>;
using MaxPoolIndices2D = MaxPoolIndices<2>;
using MaxPoolIndices3D = MaxPoolIndices<3>;
using LpPool1D = LpPool<1>;
using LpPool2D = LpPool<2>;
using LpPool3D = LpPool<3>;

// [N, C, spatial...] -> [N, C, 1...]
struct GlobalAvgPool : internal::PureOp<GlobalAvgPool> {
  static constexpr char kName[] = "coco.GlobalAvgPool";
  static constexpr char kOperands[] = "input";
  static absl::StatusOr<Type> infer(const TypeContext& context);

  using Interfaces = Implements<AxisMap>;
  std::optional<AxisMap> axis_map() const;
};

struct GlobalMaxPool : internal::PureOp<GlobalMaxPool> {
  static constexpr char kName[] = "coco.GlobalMaxPool";
  static constexpr char kOperands[] = "input";
  static constexpr Traits kTraits = kPure | kKeepsValues;
  static absl::StatusOr<Type> infer(const TypeContext& context);

  using Interfaces = Implements<AxisMap>;
  std::optional<AxisMap> axis_map() const;
};
struct GlobalLpPool : internal::PureOp<GlobalLpPool> {
  static constexpr char kName[] = "coco.GlobalLpPool";
  static constexpr char kOperands[] = "input";
  struct Attributes {
    int64_t p = 2;
    COCO_ATTRIBUTES(p);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);

  using Interfaces = Implements<AxisMap>;
  std::optional<AxisMap> axis_map() const;
};

namespace internal {
using PoolOps = OpList<AvgPool1D, AvgPool2D, AvgPool3D, MaxPool1D, MaxPool2D, MaxPool3D,
                       MaxPoolIndices1D, MaxPoolIndices2D, MaxPoolIndices3D, LpPool1D, LpPool2D,
                       LpPool3D, GlobalAvgPool, GlobalMaxPool, GlobalLpPool>;
}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_POOL_H_
