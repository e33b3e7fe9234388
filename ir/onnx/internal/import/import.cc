#include "coco/ir/onnx/import.h"

#include <memory>
#include <utility>

#include "coco/core/internal/file.h"
#include "coco/core/located_status.h"
#include "coco/core/status.h"
#include "coco/ir/onnx/internal/import/model_importer.h"
#include "coco/ir/onnx/internal/proto/model_outline.h"
#include "coco/ir/onnx/internal/proto/tensors.h"

namespace coco {
namespace {

using internal::onnx::ExternalReader;
using internal::onnx::TensorSource;

absl::StatusOr<Module> import(const internal::SharedBytes& file, const std::string& path,
                              const OnnxImportOptions& options) {
  COCO_ASSIGN_OR_RETURN(const auto outline, internal::onnx::read_outline(file.bytes));
  TensorSource source{file.owner, ExternalReader(path)};
  return internal::onnx::import_model(outline, source, options);
}

absl::StatusOr<Tensor> import_tensor(const internal::SharedBytes& file, const std::string& path) {
  COCO_ASSIGN_OR_RETURN(const auto proto, internal::onnx::Message::parse(file.bytes));
  TensorSource source{file.owner, ExternalReader(path)};
  COCO_ASSIGN_OR_RETURN(Tensor tensor, internal::onnx::read_tensor(proto, source));
  if (!tensor) return error("it is in segments or of an unknown element type, expected a tensor");
  return tensor;
}

}  // namespace

absl::StatusOr<Module> load_onnx(const std::string& path, const OnnxImportOptions& options) {
  COCO_ASSIGN_OR_RETURN(const internal::SharedBytes file, internal::map_file(path));
  absl::StatusOr<Module> module = import(file, path, options);
  return module.ok() ? module : with_context(module.status(), path);
}

absl::StatusOr<Module> parse_onnx(std::string bytes, const OnnxImportOptions& options) {
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  return import({*owner, owner}, "", options);
}

absl::StatusOr<Tensor> load_onnx_tensor(const std::string& path) {
  COCO_ASSIGN_OR_RETURN(const internal::SharedBytes file, internal::map_file(path));
  absl::StatusOr<Tensor> tensor = import_tensor(file, path);
  return tensor.ok() ? tensor : with_context(tensor.status(), path);
}

}  // namespace coco
