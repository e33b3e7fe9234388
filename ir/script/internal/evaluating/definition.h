// What a `def` becomes.
#ifndef COCO_IR_SCRIPT_INTERNAL_EVALUATING_DEFINITION_H_
#define COCO_IR_SCRIPT_INTERNAL_EVALUATING_DEFINITION_H_

#include "coco/ir/script/internal/compiling/batch.h"

namespace coco::internal::script {

// Of a definition that is not a template.
absl::StatusOr<FunctionSchema> schema_of(Batch& batch, const Def& def);

// `builder` has the inputs of that schema.
absl::Status emit_body(Batch& batch, const Def& def, FunctionBuilder& builder);

}  // namespace coco::internal::script

#endif  // COCO_IR_SCRIPT_INTERNAL_EVALUATING_DEFINITION_H_
