// The scales of tensors that only ops without scales touch, such as a Reshape or a Concat.
#ifndef COCO_IR_TFLITE_INTERNAL_EXPORT_SCALE_CLASSES_H_
#define COCO_IR_TFLITE_INTERNAL_EXPORT_SCALE_CLASSES_H_

#include <optional>

#include "coco/ir/graph/side_table.h"
#include "coco/ir/tflite/internal/export/subgraph_exporter.h"

namespace coco::internal::tflite {

bool may_be_quantized(const Port& port);

// Values are in one class if operators that need one scale join them. A class has the scale that is
// first stated for any of them: by an input's note, an op that gives one, a note, or an op that
// reads one.
class ScaleClasses {
 public:
  ScaleClasses(const Graph& graph, absl::Span<const Step> steps);

  // Null scales if none is stated.
  Scales of(const Value* value);
  Scales of(const Translation& translation);

 private:
  const Value* leader(const Value* value);
  void state(const Value* value, const std::optional<QuantizationParams>& quantization);

  ValueMap<const Value*> parents_;
  ValueMap<Scales> scales_;  // By leader.
};

}  // namespace coco::internal::tflite

#endif  // COCO_IR_TFLITE_INTERNAL_EXPORT_SCALE_CLASSES_H_
