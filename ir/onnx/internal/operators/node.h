#ifndef COCO_IR_ONNX_INTERNAL_OPERATORS_NODE_H_
#define COCO_IR_ONNX_INTERNAL_OPERATORS_NODE_H_

#include <cstddef>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "absl/strings/string_view.h"
#include "coco/ir/graph/attribute.h"
#include "coco/ir/graph/value.h"

namespace coco::internal::onnx {

// A node of the default domain, as one opset spells it.
struct Node {
  // A value of the graph, a tensor that is yet to become one, or neither if it is absent.
  struct Input {
    bool is_present() const { return value || literal; }
    // Null unless it is a constant.
    const Tensor* tensor() const;

    const Value* value = nullptr;
    Tensor literal{};
  };

  bool has_input(size_t index) const { return index < inputs.size() && inputs[index].is_present(); }
  // Unknown if there is no such value.
  const Type& input_type(size_t index) const;
  // Of a convolution.
  const Type& weight_type() const { return input_type(op_type == "QLinearConv" ? 3 : 1); }
  void set_input(size_t index, Tensor literal);
  // Null if there is none.
  const Attribute* find(absl::string_view name) const;
  // Removes the attribute, and gives it or none.
  Attribute take(absl::string_view name);

  absl::string_view op_type;
  absl::InlinedVector<Input, 4> inputs;
  NamedAttributes attributes;
  size_t num_outputs = 1;
  uint32_t absent_outputs = 0;  // A bit for each.
  // Whether its inputs are its op's first operands, and it would be the same whatever those held.
  bool is_general = true;
};

// Whether a Softmax along `axis` alone equals one over that axis and all after it.
bool is_last_in_effect(const Type& type, int64_t axis);
// Whether a Resize of opset 10 or an Upsample rounds down, as it does unless it shrinks.
bool never_shrinks(const Node& node);

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_OPERATORS_NODE_H_
