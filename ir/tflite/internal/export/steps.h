// Choosing the operators that a graph is written as.
#ifndef COCO_IR_TFLITE_INTERNAL_EXPORT_STEPS_H_
#define COCO_IR_TFLITE_INTERNAL_EXPORT_STEPS_H_

#include <vector>

#include "coco/ir/tflite/custom.h"
#include "coco/ir/tflite/internal/export/translation.h"

namespace coco::internal::tflite {

// Each is null unless that part of `custom` writes the op.
const TfliteCustomOperators::ForOp* custom_op(const Op* op, const TfliteCustomOperators& custom);
const TfliteCustomOperators::ForPartition* custom_partition(const Op* op,
                                                            const TfliteCustomOperators& custom);
bool is_written_as_custom(const Op* op, const TfliteCustomOperators& custom);

struct Step {
  const Op* op;
  Translation translation;
};

// The operators that the outputs need, and the opaque ones, in order. It fails at an op that TFLite
// lacks. Those of custom ops have no options yet.
absl::StatusOr<std::vector<Step>> translate_graph(const Graph& graph,
                                                  const TfliteCustomOperators& custom);

}  // namespace coco::internal::tflite

#endif  // COCO_IR_TFLITE_INTERNAL_EXPORT_STEPS_H_
