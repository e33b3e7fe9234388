#include "coco/ir/onnx/export.h"

#include <filesystem>
#include <memory>
#include <system_error>
#include <utility>

#include "coco/core/internal/file.h"
#include "coco/core/status.h"
#include "coco/ir/graph/verifier.h"
#include "coco/ir/module/internal/units/unit.h"
#include "coco/ir/onnx/internal/export/model_exporter.h"
#include "coco/ir/onnx/internal/proto/tensors.h"

namespace coco {
namespace {

namespace fs = std::filesystem;
using internal::FileWriter;
using internal::onnx::export_model;
using internal::onnx::ExternalWriter;
using internal::onnx::Output;

template <class Contents>
absl::Status write(const Contents& contents, const std::string& path) {
  COCO_ASSIGN_OR_RETURN(const std::unique_ptr<FileWriter> file, FileWriter::open(path));
  COCO_RETURN_IF_ERROR(contents.write([&](absl::string_view bytes) { return file->write(bytes); }));
  return file->commit();
}

absl::Status too_large(const Output& model, const OnnxExportOptions& options) {
  return error("the model takes ", model.size(), " bytes, expected at most ",
               options.max_file_bytes);
}

bool is_taken(const std::string& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

// The model at `path` refers to whole data of its own at every moment. If there is data already,
// the new data starts under a spare name, and takes the usual one once no model refers to that.
absl::Status save_with_external_data(const Graph& graph, const std::string& path,
                                     const OnnxExportOptions& options) {
  const std::string usual = path + ".data";
  std::string first = usual;
  for (int n = 1; is_taken(first); ++n) first = absl::StrCat(usual, ".", n);

  ExternalWriter data(fs::path(first).filename());
  COCO_ASSIGN_OR_RETURN(const Output model, export_model(graph, options, &data));
  if (model.size() > OnnxExportOptions().max_file_bytes) return too_large(model, {});
  COCO_RETURN_IF_ERROR(write(data, first));
  std::error_code failure;
  if (absl::Status status = write(model, path); !status.ok()) {
    fs::remove(first, failure);
    return status;
  }
  if (first == usual) return absl::OkStatus();

  fs::remove(usual, failure);
  fs::create_hard_link(first, usual, failure);
  if (failure) return absl::OkStatus();  // The file system has no links, so the spare name stays.
  ExternalWriter same_data(fs::path(usual).filename());
  // The model is saved already, so if this fails, the spare name stays too.
  const absl::StatusOr<Output> renamed = export_model(graph, options, &same_data);
  fs::remove(renamed.ok() && write(*renamed, path).ok() ? first : usual, failure);
  return absl::OkStatus();
}

absl::Status save_verified(const Graph& graph, const std::string& path,
                           const OnnxExportOptions& options) {
  COCO_ASSIGN_OR_RETURN(const Output model, export_model(graph, options, nullptr));
  if (model.size() <= options.max_file_bytes) return write(model, path);
  return save_with_external_data(graph, path, options);
}

// Also points `options` at the callees.
absl::StatusOr<std::shared_ptr<const Graph>> graph_of(const Module& module,
                                                      OnnxExportOptions& options) {
  COCO_ASSIGN_OR_RETURN(const Method method, module.method(options.method));
  options.symbols = &Module(method.self()).unit();
  if (GraphFunction* function = internal::as_graph_function(method.function().get())) {
    COCO_ASSIGN_OR_RETURN(const auto parameters, function->parameters());
    if (parameters.empty()) return function->graph();
  }
  return module.freeze(options.method);
}

}  // namespace

absl::Status save_onnx(const Module& module, const std::string& path,
                       const OnnxExportOptions& options) {
  OnnxExportOptions own = options;
  COCO_ASSIGN_OR_RETURN(const auto graph, graph_of(module, own));
  return save_verified(*graph, path, own);
}

absl::Status save_onnx(const Graph& graph, const std::string& path,
                       const OnnxExportOptions& options) {
  COCO_RETURN_IF_ERROR(verify(graph));
  return save_verified(graph, path, options);
}

absl::StatusOr<std::string> serialize_onnx(const Module& module, const OnnxExportOptions& options) {
  OnnxExportOptions own = options;
  COCO_ASSIGN_OR_RETURN(const auto graph, graph_of(module, own));
  return serialize_onnx(*graph, own);
}

absl::StatusOr<std::string> serialize_onnx(const Graph& graph, const OnnxExportOptions& options) {
  COCO_RETURN_IF_ERROR(verify(graph));
  COCO_ASSIGN_OR_RETURN(const Output model, export_model(graph, options, nullptr));
  if (model.size() > options.max_file_bytes) return too_large(model, options);
  return model.to_string();
}

absl::Status save_onnx_tensor(const Tensor& tensor, const std::string& path) {
  return write(internal::onnx::write_tensor(tensor, nullptr), path);
}

}  // namespace coco
