// Rewriting a graph to the layout that is planned for it.
#ifndef COCO_IR_LOWER_INTERNAL_LAYOUT_LAY_OUT_H_
#define COCO_IR_LOWER_INTERNAL_LAYOUT_LAY_OUT_H_

#include "absl/functional/function_ref.h"
#include "coco/ir/lower/internal/layout/plan.h"
#include "coco/ir/rewrite/context.h"

namespace coco::lowering {

// Whether `twin`, which is `op` with its axes renamed, may take its place.
using TwinTest = absl::FunctionRef<bool(const Op* op, const Op* twin)>;

// Says whether it changed the graph.
bool lay_out(Graph& graph, PassContext& context, ChannelsTest moves_channels, TwinTest allows);

}  // namespace coco::lowering

#endif  // COCO_IR_LOWER_INTERNAL_LAYOUT_LAY_OUT_H_
