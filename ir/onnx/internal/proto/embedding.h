// Messages that coco carries as bytes may refer to external data, which a save to another folder
// would leave behind.
#ifndef COCO_IR_ONNX_INTERNAL_PROTO_EMBEDDING_H_
#define COCO_IR_ONNX_INTERNAL_PROTO_EMBEDDING_H_

#include <cstdint>
#include <optional>
#include <string>

#include "coco/ir/onnx/internal/proto/tensors.h"

namespace coco::internal::onnx {

// The messages that may hold a tensor, at any depth.
enum class Carrier : uint8_t {
  kModel,
  kTraining,
  kFunction,
  kGraph,
  kNode,
  kAttribute,
  kSparse,
  kTensor
};

// The message with its external data inside it. Nothing if it has none, or if that cannot be read,
// in which case it was of no use where it came from either.
std::optional<std::string> with_embedded_data(Carrier carrier, absl::string_view proto,
                                              TensorSource& source);

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_PROTO_EMBEDDING_H_
