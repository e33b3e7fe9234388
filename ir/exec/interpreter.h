#ifndef COCO_IR_EXEC_INTERPRETER_H_
#define COCO_IR_EXEC_INTERPRETER_H_

#include "absl/container/inlined_vector.h"
#include "coco/ir/exec/code.h"

namespace coco::internal {

using Data = absl::InlinedVector<Datum, 8>;

// Code::run, with no allocation for a small graph. `data` has the inputs, and then the outputs.
// Calls and nested blocks use a stack on the heap, so nothing recurses.
absl::Status interpret(const Code& code, Data& data, const RunOptions& options);

}  // namespace coco::internal

#endif  // COCO_IR_EXEC_INTERPRETER_H_
