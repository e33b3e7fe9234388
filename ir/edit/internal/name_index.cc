#include "coco/ir/edit/internal/name_index.h"

namespace coco::internal {

NameIndex<const Value*> index_values(const Graph& graph) {
  NameIndex<const Value*> index("value");
  const auto add_all = [&](const auto& values) {
    for (const Value* value : values) index.add(value->name(), value);
  };
  add_all(graph.body()->arguments());
  walk(graph.body(), [&](const Op* op) {
    add_all(op->results());
    for (const Block* block : op->blocks()) add_all(block->arguments());
  });
  for (size_t i = 0; i < graph.num_outputs(); ++i) index.set(graph.output_name(i), graph.output(i));
  return index;
}

NameIndex<size_t> index_inputs(const Graph& graph) {
  NameIndex<size_t> index("input");
  for (size_t i = 0; i < graph.num_inputs(); ++i) index.add(graph.input(i)->name(), i);
  return index;
}

NameIndex<size_t> index_outputs(const Graph& graph) {
  NameIndex<size_t> index("output");
  for (size_t i = 0; i < graph.num_outputs(); ++i) index.add(graph.output_name(i), i);
  return index;
}

}  // namespace coco::internal
