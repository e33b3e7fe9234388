// Reading ONNX files. See docs/onnx.md.
#ifndef COCO_IR_ONNX_IMPORT_H_
#define COCO_IR_ONNX_IMPORT_H_

#include <cstddef>
#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "coco/ir/graph/op_set.h"
#include "coco/ir/module/module.h"

namespace coco {

struct OnnxImportOptions {
  // By default builtin_ops(). A node becomes the op "DOMAIN.OP_TYPE" if there is one that takes its
  // attributes. The default domain is "ai.onnx", and such an op comes before a built-in one.
  const OpSet* ops = nullptr;
  UnitOptions unit{};
  // Puts the shapes that the model declares for inner values and outputs into their types, where
  // inference leaves those open. Passes then rely on them, so a stale one can change results.
  bool trust_declared_shapes = false;
  // The most nodes that all specialisations of the model's functions may have together.
  size_t max_function_nodes = 500'000;
  // Refuses what breaks the specification though a runtime may accept it. Otherwise such a node
  // becomes an Opaque op, and of two initializers with one name the last counts.
  bool strict = false;
  // Is told of each such case, and of an opset that is newer than coco.
  std::function<void(const std::string& warning)> warn{};
};

// A module whose `forward` is the model's graph. Weights are mapped, so the files must not be
// changed in place while any is in use. Whatever coco does not model becomes an Opaque op.
absl::StatusOr<Module> load_onnx(const std::string& path, const OnnxImportOptions& options = {});
// The same for a model with no external data. Its tensors keep `bytes` alive, and point into them.
absl::StatusOr<Module> parse_onnx(std::string bytes, const OnnxImportOptions& options = {});

// Reads a file that holds one TensorProto, such as "input_0.pb".
absl::StatusOr<Tensor> load_onnx_tensor(const std::string& path);

}  // namespace coco

#endif  // COCO_IR_ONNX_IMPORT_H_
