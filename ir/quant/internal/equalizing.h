// Giving the channels of a value like ranges, since they must share one scale. A channel is scaled
// up in the layers that make it, and down in those that read it, which changes no result:
//
//   Conv2D(w) -> ReLU -> Conv2D(v)
//   Conv2D(w * f) -> ReLU -> Conv2D(v / f)
#ifndef COCO_IR_QUANT_INTERNAL_EQUALIZING_H_
#define COCO_IR_QUANT_INTERNAL_EQUALIZING_H_

#include <vector>

#include "coco/ir/quant/internal/histogram.h"
#include "coco/ir/quant/internal/plan.h"

namespace coco::quant {

// Values that must all be scaled alike.
struct ChannelGroup {
  struct Member {
    const Value* value;
    size_t axis;
  };

  // It goes by that of its first maker.
  const std::string& name() const { return makers[0]->result()->name(); }

  std::vector<const Unit*> makers;
  std::vector<Member> members;
  std::vector<const Unit*> readers;
};

// Those that can be scaled exactly.
std::vector<ChannelGroup> find_channel_groups(const Plan& plan);

// `seen` has a histogram for each channel of each calibrated member.
std::vector<float> choose_factors(const ChannelGroup& group,
                                  const ValueMap<std::vector<Histogram>>& seen,
                                  const QuantizationScheme& scheme);

// `graph` is that of the plan. There is a factor for each channel.
void apply_factors(Graph& graph, const ChannelGroup& group, absl::Span<const float> factors);

}  // namespace coco::quant

#endif  // COCO_IR_QUANT_INTERNAL_EQUALIZING_H_
