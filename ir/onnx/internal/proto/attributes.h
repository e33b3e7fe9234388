// AttributeProto, both ways. A number, string, tensor or type, or a list of them, is itself.
#ifndef COCO_IR_ONNX_INTERNAL_PROTO_ATTRIBUTES_H_
#define COCO_IR_ONNX_INTERNAL_PROTO_ATTRIBUTES_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "coco/ir/graph/attribute.h"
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

struct AttributeWriter {
  absl::StatusOr<Output> write(absl::string_view name, const Attribute& value) const;

  const Metadata& metadata;
  ExternalWriter* external;
  absl::FunctionRef<absl::StatusOr<Output>()> next_graph;
};

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_PROTO_ATTRIBUTES_H_
