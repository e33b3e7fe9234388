#include "coco/ir/graph/graph.h"

#include "coco/ir/graph/access.h"
#include "coco/ir/graph/cloner.h"
#include "coco/ir/graph/tables.h"

namespace coco {

using internal::Access;

Graph::Graph(std::string name) : body_(Access::make_body(ops_)), name_(std::move(name)) {}

Value* Graph::find_input(absl::string_view name) {
  for (Value* value : body_->arguments()) {
    if (value->name() == name) return value;
  }
  return nullptr;
}

Value* Graph::find_output(absl::string_view name) {
  for (size_t i = 0; i < num_outputs(); ++i) {
    if (output_name(i) == name) return output(i);
  }
  return nullptr;
}

const Tensor& Graph::input_default(size_t index) const {
  return Access::notes(input(index)).default_value;
}

void Graph::set_input_default(size_t index, Tensor value) {
  Access::edit_notes(input(index)).default_value = std::move(value);
}

std::unique_ptr<Graph> Graph::clone() const {
  auto copy = std::make_unique<Graph>(name_);
  copy->metadata_ = metadata_;
  internal::Cloner cloner(ops_, copy->ops_);
  cloner.copy_block(body_, copy->body_);
  if (copy->ops_.size() != ops_.size()) {
    for (const Op* op : ops_) {
      if (!op->parent()) cloner.copy_op(op);
    }
  }
  cloner.finish();
  return copy;
}

}  // namespace coco
