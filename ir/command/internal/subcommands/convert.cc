#include "coco/ir/command/entry_point.h"
#include "coco/ir/command/internal/subcommands/rewriting.h"
#include "coco/ir/command/internal/subcommands/subcommands.h"
#include "coco/ir/command/internal/subcommands/targets.h"

namespace coco::internal {

absl::Status convert_command(Invocation& invocation) {
  COCO_ASSIGN_OR_RETURN(const std::string output, model_to_write(invocation));
  COCO_ASSIGN_OR_RETURN(const std::vector<Target> targets, given_targets(invocation));
  if (!invocation.has("dim") && !invocation.has("input-shape") && !invocation.has("inputs") &&
      !invocation.has("outputs") && !invocation.has("channels-last") && targets.empty()) {
    COCO_ASSIGN_OR_RETURN(const Module module, invocation.read_model(invocation.operands()[0]));
    return invocation.write_model(module, output);
  }
  COCO_ASSIGN_OR_RETURN(EntryPoint entry, EntryPoint::read(invocation));
  COCO_RETURN_IF_ERROR(entry.edit([&](Graph& graph, const SymbolTable& /*symbols*/) {
    COCO_RETURN_IF_ERROR(apply_shape_flags(invocation, graph));
    return apply_layout_flags(invocation, graph);
  }));
  if (targets.empty()) return invocation.write_model(entry.module(), output);
  Rewriting rewriting(invocation, output);
  COCO_ASSIGN_OR_RETURN(std::shared_ptr<const Graph> graph, rewriting.flatten(entry));
  COCO_ASSIGN_OR_RETURN(graph, rewriting.lower(*graph, targets));
  COCO_ASSIGN_OR_RETURN(entry, entry.with_graph(invocation, graph));
  return rewriting.finish(entry, nullptr);
}

}  // namespace coco::internal
