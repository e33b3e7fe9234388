#ifndef COCO_IR_ONNX_INTERNAL_EXPORT_STALE_REFERENCES_H_
#define COCO_IR_ONNX_INTERNAL_EXPORT_STALE_REFERENCES_H_

#include "absl/status/statusor.h"
#include "coco/ir/graph/graph.h"

namespace coco::internal::onnx {

// The main graph's metadata, without each quantization_annotation and training_info that names a
// value which the graph no longer has.
absl::StatusOr<Metadata> without_stale_references(const Graph& graph);

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_EXPORT_STALE_REFERENCES_H_
