#include "coco/ir/graph/graph.h"

#include "coco/ir/graph/internal/structure/access.h"
#include "coco/ir/graph/internal/structure/cloner.h"
#include "coco/ir/graph/internal/structure/manager_tables.h"
#include "coco/ir/graph/mapping.h"

namespace coco {

using internal::Access;

namespace {

void map_op(const Op* from, Op* to, IrMapping& mapping) {
  mapping.add(from, to);
  for (size_t i = 0; i < from->num_results(); ++i) mapping.add(from->result(i), to->result(i));
}

void map_block(const Block* from, Block* to, IrMapping& mapping) {
  for (size_t i = 0; i < from->num_arguments(); ++i)
    mapping.add(from->argument(i), to->argument(i));
  Op* twin = to->front();
  for (const Op* op : from->ops()) map_op(op, std::exchange(twin, twin->next()), mapping);
}

}  // namespace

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
  return internal::notes_of(ops_).read(Access::ticket(input(index))).default_value;
}

void Graph::set_input_default(size_t index, Tensor value) {
  internal::notes_of(ops_).edit(Access::edit_ticket(input(index))).default_value = std::move(value);
}

std::unique_ptr<Graph> Graph::clone() const { return make_copy(nullptr); }

std::unique_ptr<Graph> Graph::clone(IrMapping& mapping) const {
  mapping = {};
  return make_copy(&mapping);
}

std::unique_ptr<Graph> Graph::make_copy(IrMapping* mapping) const {
  auto copy = std::make_unique<Graph>(name_);
  copy->metadata_ = metadata_;
  internal::Cloner cloner(ops_, copy->ops_);
  cloner.copy_block(body_, copy->body_);
  if (copy->ops_.size() != ops_.size()) {
    for (const Op* op : ops_) {
      if (op->parent()) continue;
      Op* twin = cloner.copy_op(op);
      if (mapping) map_op(op, twin, *mapping);
    }
  }
  if (mapping) {
    for (const auto& [from, to] : cloner.blocks()) map_block(from, to, *mapping);
  }
  cloner.finish();
  return copy;
}

}  // namespace coco
