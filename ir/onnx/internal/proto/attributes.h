// AttributeProto, both ways. A number, string, tensor or type, or a list of them, is itself.
#ifndef COCO_IR_ONNX_INTERNAL_PROTO_ATTRIBUTES_H_
#define COCO_IR_ONNX_INTERNAL_PROTO_ATTRIBUTES_H_

#include <string>
#include <type_traits>
#include <vector>

#include "absl/functional/function_ref.h"
#include "coco/ir/graph/attribute.h"
#include "coco/ir/graph/attribute_field.h"
#include "coco/ir/graph/value.h"
#include "coco/ir/onnx/internal/proto/embedding.h"
#include "coco/ir/onnx/internal/proto/tensors.h"

namespace coco::internal::onnx {

// Stands for a graph, which is the op's next block.
Attribute graph_marker();

// Stands for bytes that coco only carries, such as a sparse tensor's.
absl::StatusOr<Attribute> carried_bytes(Carrier carrier, absl::string_view bytes,
                                        TensorSource& source);
// Those bytes as a tensor, or null for any other attribute.
const Tensor* bytes_carried_by(const Attribute& attribute);

// What the Attribute has no room for, such as a doc string, goes to the op's `metadata`.
absl::StatusOr<Attribute> read_attribute(absl::string_view name, absl::string_view proto,
                                         TensorSource& source, Metadata& metadata);

// Null unless `value` is a list of T, or without `is_list`, one T.
template <class T>
Tensor tensor_of_attribute(const Attribute& value, bool is_list = true) {
  std::vector<T> elements;
  if (!from_attribute(is_list ? value : Attribute::List{value}, elements).ok()) return {};
  const auto size = static_cast<int64_t>(elements.size());
  if constexpr (std::is_same_v<T, std::string>) {
    return Tensor::of_strings(Sizes(&size, is_list ? 1 : 0), elements).value_or(Tensor());
  } else {
    return Tensor::of<T>(Sizes(&size, is_list ? 1 : 0), elements);
  }
}

struct AttributeWriter {
  absl::StatusOr<Output> write(absl::string_view name, const Attribute& value) const;

  const Metadata& metadata;
  ExternalWriter* external;
  absl::FunctionRef<absl::StatusOr<Output>()> next_graph;
};

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_PROTO_ATTRIBUTES_H_
