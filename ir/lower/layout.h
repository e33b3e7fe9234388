// Laying a graph out with its channels last. See docs/layout.md.
#ifndef COCO_IR_LOWER_LAYOUT_H_
#define COCO_IR_LOWER_LAYOUT_H_

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "coco/ir/rewrite/pass_manager.h"

namespace coco {

// The pass "channels-last". It turns each op that has a ChannelsLast form into that, and gives the
// ops between them whichever layout leaves the fewest bytes to transpose. Inputs and outputs keep
// theirs. The backend permutes constants.
//
//   x -> Conv2D -> ReLU -> Conv2D -> y
//   x -> Transpose -> ChannelsLastConv2D -> ReLU -> ChannelsLastConv2D -> Transpose -> y
Pass channels_last_pass();

// The pass "channels-first", which undoes that: it leaves no ChannelsLast op.
Pass channels_first_pass();

// Gives the input or the output of that name its channels last, through a Transpose that the pass
// then absorbs. Fails if there is none, if its rank is below 3 or unknown, or if it has them last
// already, and then changes nothing.
absl::Status move_channels_last(Graph& graph, absl::string_view name);

}  // namespace coco

#endif  // COCO_IR_LOWER_LAYOUT_H_
