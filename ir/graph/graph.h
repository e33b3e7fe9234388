#ifndef COCO_IR_GRAPH_GRAPH_H_
#define COCO_IR_GRAPH_GRAPH_H_

#include <cstddef>
#include <memory>
#include <string>
#include <utility>

#include "absl/strings/string_view.h"
#include "coco/ir/graph/block.h"
#include "coco/ir/graph/op_manager.h"

namespace coco {

class IrMapping;

// An OpManager and one block, the body, whose arguments and outputs are the graph's inputs and
// outputs. It never relocates. One thread changes it at a time; const methods are safe from many.
class Graph {
 public:
  explicit Graph(std::string name = "");

  OpManager& manager() { return ops_; }
  const OpManager& manager() const { return ops_; }
  Block* body() { return body_; }
  const Block* body() const { return body_; }

  Value* add_input(std::string name, const Type& type) {
    return body_->add_argument(std::move(name), type);
  }
  size_t num_inputs() const { return body_->num_arguments(); }
  Value* input(size_t index) { return body_->argument(index); }
  const Value* input(size_t index) const { return body()->argument(index); }
  // Null if there is none. O(inputs).
  Value* find_input(absl::string_view name);
  const Value* find_input(absl::string_view name) const {
    return const_cast<Graph*>(this)->find_input(name);
  }
  // What an input is when the caller gives none; a null Tensor if it is required. It is no
  // constant: nothing is inferred or folded from it.
  const Tensor& input_default(size_t index) const;
  void set_input_default(size_t index, Tensor value);

  void add_output(std::string name, Value* value) { body_->add_output(std::move(name), value); }
  size_t num_outputs() const { return body_->num_outputs(); }
  Value* output(size_t index) { return body_->output(index); }
  const Value* output(size_t index) const { return body()->output(index); }
  const std::string& output_name(size_t index) const { return body_->output_name(index); }
  // Null if there is none. O(outputs).
  Value* find_output(absl::string_view name);
  const Value* find_output(absl::string_view name) const {
    return const_cast<Graph*>(this)->find_output(name);
  }

  const std::string& name() const { return name_; }
  void set_name(std::string name) { name_ = std::move(name); }
  const Metadata& metadata() const { return metadata_; }
  void set_metadata(Metadata metadata) { metadata_ = std::move(metadata); }

  // A copy of every op, detached ones included, valid or not. Tensors are shared. O(ops + uses).
  std::unique_ptr<Graph> clone() const;
  // The same, and sets `mapping`, of mapping.h, to the copy of each op and value.
  [[nodiscard]] std::unique_ptr<Graph> clone(IrMapping& mapping) const;

  // Prints the graph to standard error, for use from a debugger.
  void dump() const;

 private:
  std::unique_ptr<Graph> make_copy(IrMapping* mapping) const;

  OpManager ops_;
  Block* body_;
  std::string name_;
  Metadata metadata_;
};

}  // namespace coco

#endif  // COCO_IR_GRAPH_GRAPH_H_
