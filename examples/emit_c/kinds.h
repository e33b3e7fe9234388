// Short names for the ops with a window, which all have their channels last.
#ifndef COCO_EXAMPLES_EMIT_C_KINDS_H_
#define COCO_EXAMPLES_EMIT_C_KINDS_H_

#include "coco/ir/ops/channels_last.h"

namespace emit_c {

using Conv = coco::ChannelsLast<coco::Conv2D>;
using AvgPool = coco::ChannelsLast<coco::AvgPool2D>;
using MaxPool = coco::ChannelsLast<coco::MaxPool2D>;

}  // namespace emit_c

#endif  // COCO_EXAMPLES_EMIT_C_KINDS_H_
