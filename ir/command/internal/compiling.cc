#include "coco/ir/command/compiling.h"

#include <memory>
#include <utility>

#include "coco/ir/edit/ports.h"
#include "coco/ir/graph/default_sizes.h"
#include "coco/ir/lower/lower.h"
#include "coco/ir/memory/internal/type_sizes.h"

namespace coco {

absl::StatusOr<std::unique_ptr<Graph>> static_graph(Invocation& invocation,
                                                    const EntryPoint& entry) {
  COCO_ASSIGN_OR_RETURN(std::unique_ptr<Graph> graph, entry.flat_graph());
  COCO_RETURN_IF_ERROR(apply_shape_flags(invocation, *graph));
  COCO_RETURN_IF_ERROR(bind_default_sizes(*graph).status());
  COCO_RETURN_IF_ERROR(apply_layout_flags(invocation, *graph));
  if (const size_t frozen = freeze_input_defaults(*graph); frozen > 0)
    invocation.warn(
        absl::StrCat("the inputs that have a default (", frozen, ") are constants now"));
  COCO_RETURN_IF_ERROR(memory::check_input_sizes(*graph));
  return graph;
}

absl::StatusOr<std::unique_ptr<Graph>> simplify_and_lower(Invocation& invocation,
                                                          std::unique_ptr<Graph> graph,
                                                          const Target& target) {
  COCO_CHECK(graph, "simplify_and_lower", "the graph is null");
  LowerOptions options{{invocation.unit_options().backend}};
  options.passes.allow_lossy = invocation.has("allow-lossy");
  COCO_ASSIGN_OR_RETURN(const PassReport simplified,
                        invocation.options().passes.run(*graph, "default", options.passes));
  LowerReport report;
  absl::StatusOr<std::unique_ptr<Graph>> lowered = lower(*graph, {target}, options, &report);
  for (const PassReport* passes : {&simplified, &std::as_const(report).passes}) {
    for (const std::string& warning : passes->warnings) invocation.warn(warning);
  }
  return lowered;
}

}  // namespace coco
