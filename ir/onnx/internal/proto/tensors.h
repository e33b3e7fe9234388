// TensorProto, both ways.
#ifndef COCO_IR_ONNX_INTERNAL_PROTO_TENSORS_H_
#define COCO_IR_ONNX_INTERNAL_PROTO_TENSORS_H_

#include <memory>

#include "coco/ir/onnx/internal/proto/external_data.h"
#include "coco/ir/onnx/internal/proto/wire.h"

namespace coco::internal::onnx {

// Where the bytes of a model's tensors are.
struct TensorSource {
  std::shared_ptr<const void> owner;  // Of the model's own bytes.
  ExternalReader external;
};

// Uses the bytes in place, unless they are varints or strings. The tensor is null if coco cannot
// hold it, as for an element type that it does not know.
absl::StatusOr<Tensor> read_tensor(const Message& proto, TensorSource& source);
// What read_tensor() does not look at, but for the name.
Fields tensor_notes(const Message& proto);

// With no name. Large data goes to `external`, if there is one.
Output write_tensor(const Tensor& tensor, ExternalWriter* external);

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_PROTO_TENSORS_H_
