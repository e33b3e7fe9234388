#ifndef COCO_IR_EXEC_INTERNAL_INTERPRETER_H_
#define COCO_IR_EXEC_INTERNAL_INTERPRETER_H_

#include "absl/container/inlined_vector.h"
#include "coco/ir/exec/code.h"

namespace coco::internal {

using Data = absl::InlinedVector<Datum, 8>;

// Code::run, with no allocation for a small graph. `data` has the inputs, and then the outputs.
// Calls and nested blocks use a stack on the heap, so nothing recurses.
absl::Status interpret(const Code& code, Data& data, const RunOptions& options);

// A run that goes only as far as it is told, so that two can keep pace with each other.
class PausedRun {
 public:
  PausedRun(const Code& code, absl::Span<const Datum> inputs, const RunOptions& options);
  ~PausedRun();

  // Runs those of the body's first `count` instructions that have not run yet.
  absl::Status run_first(size_t count);
  absl::StatusOr<std::vector<Datum>> finish() &&;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace coco::internal

#endif  // COCO_IR_EXEC_INTERNAL_INTERPRETER_H_
