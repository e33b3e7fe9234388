// Tensors whose bytes are in files beside the model.
#ifndef COCO_IR_ONNX_INTERNAL_PROTO_EXTERNAL_DATA_H_
#define COCO_IR_ONNX_INTERNAL_PROTO_EXTERNAL_DATA_H_

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "coco/core/internal/file.h"
#include "coco/ir/onnx/internal/proto/wire.h"

namespace coco::internal::onnx {

// Maps each file once, and refuses any that is outside the model's folder.
class ExternalReader {
 public:
  // With an empty path there is no folder, and every read fails.
  explicit ExternalReader(std::string model_path) : model_path_(std::move(model_path)) {}

  // What a TensorProto refers to. `size` applies if it states no length.
  absl::StatusOr<SharedBytes> read(const Message& tensor, size_t size);

 private:
  absl::StatusOr<SharedBytes> map(absl::string_view location);

  std::string model_path_;
  absl::flat_hash_map<std::string, SharedBytes> files_;
};

// Lays out one file of tensors.
class ExternalWriter {
 public:
  // Smaller tensors stay in the model, where shape inference can read them.
  static constexpr size_t kSmallest = 1024;

  explicit ExternalWriter(std::string location) : location_(std::move(location)) {}

  // Gives `tensor` a place, and adds that to its TensorProto.
  void add(const Tensor& tensor, Output& proto);
  absl::Status write(Sink sink) const;

 private:
  std::string location_;
  std::vector<std::pair<size_t, Tensor>> tensors_;
  absl::flat_hash_map<std::pair<const void*, size_t>, size_t> offsets_;  // By the tensor's buffer.
  size_t size_ = 0;
};

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_PROTO_EXTERNAL_DATA_H_
