// Operators that coco does not model, as the attributes of Opaque ops.
#ifndef COCO_IR_TFLITE_INTERNAL_CARRYING_OPAQUE_OPERATORS_H_
#define COCO_IR_TFLITE_INTERNAL_CARRYING_OPAQUE_OPERATORS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/tflite/internal/file/model.h"

namespace coco::internal::tflite {

// An operator, with what it needs to know of its tensors.
struct CarriedOperator {
  // The op "tflite.SVDF", or "tflite.custom.NAME".
  static Opaque::Attributes attributes_of(const OperatorEntry& op, const Subgraph& graph,
                                          const Model& model);
  // It points into `attributes`.
  static absl::StatusOr<CarriedOperator> read(const Opaque::Attributes& attributes);

  OperatorEntry entry;  // Without its tensors.
  std::vector<Scales> input_scales{};
  std::vector<Scales> output_scales{};
  std::vector<TensorEntry> intermediates{};
};

// A tensor that keeps its elements from one run to the next is the result of an Opaque op with this
// name. It has those attributes, of which `custom_options` are its first elements.
inline constexpr char kVariableName[] = "tflite.variable";
Opaque::Attributes variable_attributes(const TensorEntry& tensor, const Model& model);

// For a resource or a variant, which coco does not look into.
Type opaque_type_of(const TensorEntry& tensor);
// Sets the type and the shape. False for any other type.
bool restore_opaque_type(const Type& type, TensorEntry& tensor);

}  // namespace coco::internal::tflite

#endif  // COCO_IR_TFLITE_INTERNAL_CARRYING_OPAQUE_OPERATORS_H_
