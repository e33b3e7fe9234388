#include "coco/ir/module/internal/functions/copying.h"

#include "coco/ir/graph/internal/structure/cloner.h"

namespace coco::internal {

void copy_with_parameters(const Graph& graph, absl::Span<const std::string> paths,
                          FunctionBuilder& builder) {
  Graph& copy = builder.graph();
  copy.set_name(graph.name());
  copy.set_metadata(graph.metadata());
  Cloner cloner(graph.manager(), copy.manager());
  const size_t arguments = graph.num_inputs() - paths.size();
  for (size_t i = 0; i < graph.num_inputs(); ++i) {
    if (i < arguments && i == copy.num_inputs()) copy.add_input("", {});
    Value* input =
        i < arguments ? copy.input(i) : builder.get_or_add_parameter(paths[i - arguments]);
    input->set_name(graph.input(i)->name());
    input->set_type(graph.input(i)->type());
    input->set_metadata(graph.input(i)->metadata());
    copy.set_input_default(i, graph.input_default(i));
    cloner.map(graph.input(i), input);
  }
  for (const Op* op : graph.body()->ops()) copy.body()->append(cloner.copy_op(op));
  cloner.finish();
  for (size_t i = 0; i < graph.num_outputs(); ++i) {
    copy.add_output(graph.output_name(i), cloner.mapped(graph.output(i)));
  }
}

}  // namespace coco::internal
