#ifndef COCO_IR_ONNX_INTERNAL_EXPORT_MODEL_EXPORTER_H_
#define COCO_IR_ONNX_INTERNAL_EXPORT_MODEL_EXPORTER_H_

#include "coco/ir/onnx/export.h"
#include "coco/ir/onnx/internal/proto/external_data.h"
#include "coco/ir/onnx/internal/proto/wire.h"

namespace coco::internal::onnx {

// The ModelProto of a verified graph and all that it calls. Large tensors go to `external`, if
// there is one. It does not recurse on the chain of calls.
absl::StatusOr<Output> export_model(const Graph& graph, const OnnxExportOptions& options,
                                    ExternalWriter* external);

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_EXPORT_MODEL_EXPORTER_H_
