#include <memory>

#include "coco/ir/graph/constant.h"
#include "coco/ir/module/internal/units/unit.h"
#include "coco/ir/module/module.h"

namespace coco {

absl::StatusOr<std::unique_ptr<Graph>> Module::freeze(absl::string_view method_path) const {
  COCO_ASSIGN_OR_RETURN(const Method found, method(method_path));
  GraphFunction* function = internal::as_graph_function(found.function().get());
  if (!function)
    return error(found.function()->qualname().str(), " is a builtin, and has no graph");
  COCO_ASSIGN_OR_RETURN(const auto original, function->graph());
  COCO_ASSIGN_OR_RETURN(const auto parameters, function->parameters());

  std::unique_ptr<Graph> graph = original->clone();
  for (auto named = parameters.rbegin(); named != parameters.rend(); ++named) {
    const Tensor value = named->parameter.value();
    auto* constant = graph->manager().create<Constant>({}, {value}, value.type());
    constant->result()->set_name(named->path);
    graph->body()->prepend(constant);
    graph->input(graph->num_inputs() - 1)->replace_all_uses_with(constant->result());
    graph->body()->remove_argument(graph->num_inputs() - 1);
  }
  const CompilationUnit& owner = *found.self()->type()->unit();
  COCO_RETURN_IF_ERROR(inline_calls(*graph, owner, {nullptr, owner.options().max_inlined_ops}));
  return graph;
}

}  // namespace coco
