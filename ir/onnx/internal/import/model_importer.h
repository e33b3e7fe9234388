#ifndef COCO_IR_ONNX_INTERNAL_IMPORT_MODEL_IMPORTER_H_
#define COCO_IR_ONNX_INTERNAL_IMPORT_MODEL_IMPORTER_H_

#include "coco/ir/onnx/import.h"
#include "coco/ir/onnx/internal/proto/model_outline.h"
#include "coco/ir/onnx/internal/proto/tensors.h"

namespace coco::internal::onnx {

// Imports the main graph, and each function once for each way in which it is called. It does not
// recurse on the chain of calls.
absl::StatusOr<Module> import_model(const ModelOutline& model, TensorSource& source,
                                    const OnnxImportOptions& options);

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_IMPORT_MODEL_IMPORTER_H_
