// The ops that have a place for their channels, with that place last. They need no kernels.
#ifndef COCO_IR_OPS_CHANNELS_LAST_H_
#define COCO_IR_OPS_CHANNELS_LAST_H_

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "coco/ir/graph/interfaces.h"
#include "coco/ir/ops/conv.h"
#include "coco/ir/ops/movement.h"
#include "coco/ir/ops/normalization.h"
#include "coco/ir/ops/pool.h"

namespace coco {
namespace internal {

// "coco.Conv2D" becomes "coco.ChannelsLastConv2D".
constexpr std::array<char, 48> channels_last_name(const char* name) {
  std::array<char, 48> joined{"coco.ChannelsLast"};
  using Text = std::char_traits<char>;
  size_t end = Text::length(joined.data());
  for (name += Text::length("coco."); *name != '\0'; ++name) joined[end++] = *name;
  return joined;
}

template <class T>
inline constexpr std::array<char, 48> kChannelsLastName = channels_last_name(T::kName);

// Each takes the op that has its channels first as `plain`.
absl::StatusOr<Type> infer_channels_last(const TypeContext& context, const AnyAttributes& plain);
Value* expand_channels_last(Builder& builder, Operands operands, const AnyAttributes& plain);
template <class Interface>
std::optional<Interface> ask_channels_last(const Op* op, const AnyAttributes& plain);

}  // namespace internal

// T, where the result and each operand of rank 3 or more have their second axis last. So
// ChannelsLast<Conv2D> takes an input [N, H, W, C] and a weight [O, kH, kW, C / group]. It is
// defined as Transpose, T and Transpose. T is one of those that are listed below.
template <class T>
struct ChannelsLast : internal::PureOp<ChannelsLast<T>> {
  using ChannelsFirst = T;
  static constexpr const char* kName = internal::kChannelsLastName<T>.data();
  static constexpr const char* kOperands = T::kOperands;
  static constexpr Traits kTraits = T::kTraits;
  using Attributes = typename T::Attributes;
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes) {
    return internal::infer_channels_last(context, AnyAttributes::of<T>(attributes));
  }
  static std::vector<Value*> expand(Builder& builder, Operands operands,
                                    const Attributes& attributes) {
    return {internal::expand_channels_last(builder, operands, AnyAttributes::of<T>(attributes))};
  }

  using Interfaces = typename T::Interfaces;
  std::optional<AxisMap> axis_map() const { return ask<AxisMap>(); }
  std::optional<SlidingWindow> sliding_window() const { return ask<SlidingWindow>(); }
  std::optional<Weights> weights() const { return ask<Weights>(); }
  std::optional<Work> work() const { return ask<Work>(); }

 private:
  template <class Interface>
  std::optional<Interface> ask() const {
    return internal::ask_channels_last<Interface>(this, AnyAttributes::of<T>(this->attributes()));
  }
};

// ChannelsLast<T> with the same attributes, if they are those of such a T.
std::optional<AnyAttributes> with_channels_last(const AnyAttributes& attributes);
// The other way round.
std::optional<AnyAttributes> with_channels_first(const AnyAttributes& attributes);

namespace internal {
template <class... Types>
using ChannelsLastOf = OpList<ChannelsLast<Types>...>;
using ChannelsLastOps =
    ChannelsLastOf<Conv1D, Conv2D, Conv3D, ConvTranspose1D, ConvTranspose2D, ConvTranspose3D,
                   AvgPool1D, AvgPool2D, AvgPool3D, MaxPool1D, MaxPool2D, MaxPool3D, GlobalAvgPool,
                   GlobalMaxPool, DepthToSpace, SpaceToDepth, BatchNorm, InstanceNorm, GroupNorm,
                   LRN>;
}  // namespace internal

}  // namespace coco

#endif  // COCO_IR_OPS_CHANNELS_LAST_H_
