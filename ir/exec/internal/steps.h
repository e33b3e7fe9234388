#ifndef COCO_IR_EXEC_INTERNAL_STEPS_H_
#define COCO_IR_EXEC_INTERNAL_STEPS_H_

#include <cstddef>
#include <cstdint>
#include <utility>

#include "absl/functional/function_ref.h"
#include "coco/ir/exec/kernel.h"

namespace coco::internal {

// Is asked before that many bytes are allocated, and may refuse.
using Reserve = absl::FunctionRef<absl::Status(int64_t bytes)>;

// What one output of a block has given in each step so far, laid end to end.
class Steps {
 public:
  // `declared` is all that there is to go by after no steps.
  Steps(size_t output, Type declared) : output_(output), type_(std::move(declared)) {}

  absl::Status append(const Datum& step, const RunOptions& options, Reserve reserve);
  // Along a new first axis.
  absl::StatusOr<Tensor> stacked() const;
  const Tensor& buffer() const { return buffer_; }

 private:
  size_t output_;
  Type type_;
  int64_t count_ = 0;
  Tensor buffer_;  // Unlike a std::string, it reports a lack of memory.
  char* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace coco::internal

#endif  // COCO_IR_EXEC_INTERNAL_STEPS_H_
