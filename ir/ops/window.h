// What convolution and pooling share: a window that slides over the axes after batch and channels.
#ifndef COCO_IR_OPS_WINDOW_H_
#define COCO_IR_OPS_WINDOW_H_

#include <cstddef>
#include <cstdint>

#include "absl/status/statusor.h"
#include "coco/ir/graph/attribute_field.h"
#include "coco/ir/graph/op_kind.h"
#include "coco/ir/graph/type.h"

namespace coco {

// One entry for each spatial axis, outermost first: height, then width.
template <size_t Rank>
using Window = PerAxis<struct WindowTag, Rank, 1>;
template <size_t Rank>
using Stride = PerAxis<struct StrideTag, Rank, 1>;
template <size_t Rank>
using Dilation = PerAxis<struct DilationTag, Rank, 1>;
// Before each axis, and then after each, as in ONNX: top, left, bottom, right.
template <size_t Rank>
using Padding = PerAxis<struct PaddingTag, 2 * Rank, 0>;

using Window2D = Window<2>;
using Stride2D = Stride<2>;
using Dilation2D = Dilation<2>;
using Padding2D = Padding<2>;

// With kSame*, the padding is whatever makes the output ceil(input / stride) long, and an odd unit
// goes after (upper) or before (lower). `padding` must then be zero.
enum class AutoPad : uint8_t { kExplicit, kSameUpper, kSameLower };
constexpr const char* enum_names(AutoPad /*unused*/) { return "explicit, same_upper, same_lower"; }

namespace internal {

// A view of an op's attributes that is the same for every rank.
struct Sliding {
  template <class Attributes>
  explicit Sliding(const Attributes& attributes, bool ceil_mode = false)
      : stride(attributes.stride),
        dilation(attributes.dilation),
        padding(attributes.padding),
        auto_pad(attributes.auto_pad),
        ceil_mode(ceil_mode) {}
  Sliding(Sizes stride, Sizes dilation, Sizes padding)
      : stride(stride), dilation(dilation), padding(padding) {}

  size_t rank() const { return stride.size(); }

  // All of the interface but what its padding stands for.
  SlidingWindow describe(absl::Span<const Dim> size) const;
  // Fails for a stride or a dilation below 1, or bad padding.
  absl::Status validate() const;
  // The number of positions of a window of `window` taps along `axis`, whose size is `input`.
  absl::StatusOr<Dim> positions(size_t axis, const Dim& input, const Dim& window) const;

  Sizes stride;
  Sizes dilation;
  Sizes padding;
  AutoPad auto_pad = AutoPad::kExplicit;
  bool ceil_mode = false;
};

// Fails with "NAME is [..], expected at least LEAST".
absl::Status check_at_least(absl::string_view name, Sizes values, int64_t least);

}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_WINDOW_H_
