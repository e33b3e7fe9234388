#include "coco/ir/onnx/internal/operators/node.h"

#include <algorithm>
#include <utility>

#include "coco/ir/graph/constant.h"

namespace coco::internal::onnx {

const Tensor* Node::Input::tensor() const { return literal ? &literal : constant_of(value); }

const Type& Node::input_type(size_t index) const {
  static const Type unknown;
  return index < inputs.size() && inputs[index].value ? inputs[index].value->type() : unknown;
}

void Node::set_input(size_t index, Tensor literal) {
  inputs.resize(std::max(inputs.size(), index + 1));
  inputs[index] = {nullptr, std::move(literal)};
}

const Attribute* Node::find(absl::string_view name) const {
  for (const auto& attribute : attributes) {
    if (attribute.first == name) return &attribute.second;
  }
  return nullptr;
}

Attribute Node::take(absl::string_view name) {
  const auto found = std::find_if(attributes.begin(), attributes.end(),
                                  [&](const auto& attribute) { return attribute.first == name; });
  if (found == attributes.end()) return {};
  Attribute value = std::move(found->second);
  attributes.erase(found);
  return value;
}

bool is_last_in_effect(const Type& type, int64_t axis) {
  if (axis == -1) return true;
  if (!type.has_rank()) return false;
  const auto rank = static_cast<int64_t>(type.rank());
  if (axis < -rank || axis >= rank) return false;
  return std::all_of(type.shape().begin() + (axis + rank) % rank + 1, type.shape().end(),
                     [](const Dim& dim) { return dim == 1; });
}

bool never_shrinks(const Node& node) {
  if (node.op_type == "Upsample") return true;
  const Tensor* scales = node.has_input(1) ? node.inputs[1].tensor() : nullptr;
  if (!scales || scales->dtype() != DType::kF32) return false;
  const absl::Span<const float> values = scales->values<float>();
  return std::all_of(values.begin(), values.end(), [](float scale) { return scale >= 1; });
}

}  // namespace coco::internal::onnx
