// Writing ONNX files. See docs/onnx.md.
#ifndef COCO_IR_ONNX_EXPORT_H_
#define COCO_IR_ONNX_EXPORT_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "coco/ir/graph/symbol_table.h"
#include "coco/ir/module/module.h"

namespace coco {

struct OnnxExportOptions {
  // From 7 to 29. By default an imported graph's own, and for any other the first from 21 on that
  // has its ops.
  std::optional<int64_t> opset{};
  // Whether a constant that was imported as a node stays one. All others become initializers.
  bool keep_constant_nodes = true;
  // If the file would be larger, the weights go to "PATH.data". The default is ONNX's own limit.
  size_t max_file_bytes = (size_t{1} << 31) - 1;
  // The method of a module to write.
  std::string method = "forward";
  // What the Call ops of a lone graph mean.
  const SymbolTable* symbols = nullptr;
  // Whether a composite op of your own becomes a node of its domain, and not its definition.
  bool keep_custom_composites = false;
  // Whether value_info gets the types of inner values, even if the model came with none.
  bool declare_inner_types = false;
  // Is told if the file will not give the same bits, as for an integer op.
  std::function<void(const std::string& warning)> warn{};
};

// Each replaces the file all at once, so it may be the one that the model came from. The bytes
// depend on the model alone. Callees become local functions, and parameters initializers.
absl::Status save_onnx(const Module& module, const std::string& path,
                       const OnnxExportOptions& options = {});
absl::Status save_onnx(const Graph& graph, const std::string& path,
                       const OnnxExportOptions& options = {});

// The bytes of that file. Each fails if they would be more than max_file_bytes.
absl::StatusOr<std::string> serialize_onnx(const Module& module,
                                           const OnnxExportOptions& options = {});
absl::StatusOr<std::string> serialize_onnx(const Graph& graph,
                                           const OnnxExportOptions& options = {});

// Writes a file that holds one TensorProto.
absl::Status save_onnx_tensor(const Tensor& tensor, const std::string& path);

}  // namespace coco

#endif  // COCO_IR_ONNX_EXPORT_H_
