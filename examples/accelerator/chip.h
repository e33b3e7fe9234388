// A made-up accelerator: channels-last convolutions of up to 3x3, pools, Add, and a convolution
// that clamps its result.
#ifndef COCO_EXAMPLES_ACCELERATOR_CHIP_H_
#define COCO_EXAMPLES_ACCELERATOR_CHIP_H_

#include <limits>
#include <optional>
#include <vector>

#include "coco/ir/graph/interfaces.h"
#include "coco/ir/graph/known_values.h"
#include "coco/ir/ir.h"
#include "coco/ir/lower/target.h"
#include "coco/ir/ops/channels_last.h"
#include "coco/ir/rewrite/rewriter.h"

namespace acme {

using Conv = coco::ChannelsLast<coco::Conv2D>;

// Clip(Conv(input, weight, bias), 0, ceiling). As a composite, it runs and is checked with no
// kernel.
struct ConvClamp : coco::OpOf<ConvClamp> {
  static constexpr char kName[] = "acme.ConvClamp";
  static constexpr char kOperands[] = "input, weight, bias?";
  static constexpr coco::Traits kTraits = coco::kPure;
  struct Attributes {
    coco::Stride2D stride;
    coco::Padding2D padding;
    int64_t group = 1;
    float ceiling = std::numeric_limits<float>::infinity();
    COCO_ATTRIBUTES(stride, padding, group, ceiling);
    Conv::Attributes conv() const { return {stride, padding, {}, group}; }
  };

  static absl::StatusOr<coco::Type> infer(const coco::TypeContext& context,
                                          const Attributes& attributes) {
    COCO_RETURN_IF_ERROR(context.dtype({coco::DType::kF32}).status());
    return Conv::infer(context, attributes.conv());
  }
  static std::vector<coco::Value*> expand(coco::Builder& builder, coco::Operands operands,
                                          const Attributes& attributes) {
    coco::Value* y = builder.apply<coco::ReLU>({builder.apply<Conv>(operands, attributes.conv())});
    if (attributes.ceiling == Attributes().ceiling) return {y};
    return {
        builder.apply<coco::Min>({y, builder.constant(coco::Tensor::scalar(attributes.ceiling))})};
  }

  using Interfaces = coco::Implements<coco::Work>;
  std::optional<coco::Work> work() const {
    const coco::Type& weight = operand(1)->type();
    if (!weight.has_rank()) return std::nullopt;
    return coco::Work{result()->type().num_elements() *
                      coco::product(absl::MakeSpan(weight.shape()).subspan(1))};
  }
};

// The convolutions that the chip has, with or without a clamp.
inline coco::Target convolver() {
  namespace limit = coco::limit;
  coco::Target chip("chip");
  return chip
      .accept<Conv>({limit::max_window(3), limit::max_stride(2), limit::max_dilation(1),
                     limit::max_padding(1), limit::constant_operand(coco::Conv2D::kWeight),
                     limit::constant_operand(coco::Conv2D::kBias)})
      .require(limit::dtypes({coco::DType::kF32}));
}

// ReLU(Conv(x)) or Clip(Conv(x), 0, c) => ConvClamp(x)
inline bool fuse_clamp(const coco::Op* op, coco::Rewriter& rewriter, const coco::Target& chip) {
  const auto* conv = rewriter.producer<Conv>(op->operand(0));
  if (!conv || !chip.accepts(conv))
    return rewriter.decline("it does not follow a convolution of the chip's");
  ConvClamp::Attributes fused{conv->attributes().stride, conv->attributes().padding,
                              conv->attributes().group};
  if (coco::isa<coco::Clip>(op)) {
    const coco::Tensor* ceiling = rewriter.constant_of(op->operand(coco::Clip::kMax));
    if (!ceiling || !coco::is_splat_of(op->operand(coco::Clip::kMin), 0))
      return rewriter.decline("it does not clamp from 0 to a constant");
    fused.ceiling = ceiling->values<float>()[0];
  }
  return rewriter.replace_with(
      rewriter.apply<ConvClamp>({conv->operand(0), conv->operand(1), conv->operand(2)}, fused));
}

inline coco::Target chip() {
  using coco::ChannelsLast;
  const auto fuse = [alone = convolver()](const coco::Op* op, coco::Rewriter& rewriter) {
    return fuse_clamp(op, rewriter, alone);
  };
  return convolver()
      .accept<ConvClamp, ChannelsLast<coco::GlobalAvgPool>>()
      .accept<ChannelsLast<coco::MaxPool2D>, ChannelsLast<coco::AvgPool2D>>(
          {coco::limit::max_window(3), coco::limit::max_dilation(1), coco::limit::max_padding(1)})
      .accept<coco::Add>({coco::limit::no_broadcast(), coco::limit::max_rank(4)})
      .add_fusion(
          coco::Rule::of_any<coco::ReLU, coco::Clip>("fuse-clamp", coco::Contract::kRounding, fuse))
      .prefer_channels_last();
}

}  // namespace acme

#endif  // COCO_EXAMPLES_ACCELERATOR_CHIP_H_
