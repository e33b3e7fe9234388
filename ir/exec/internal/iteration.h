#ifndef COCO_IR_EXEC_INTERNAL_ITERATION_H_
#define COCO_IR_EXEC_INTERNAL_ITERATION_H_

#include <memory>
#include <vector>

#include "coco/ir/exec/internal/interpreter.h"
#include "coco/ir/exec/internal/steps.h"

namespace coco::internal {

// A Loop or a Scan in progress. `data` passes from each call to the next.
class Iteration {
 public:
  virtual ~Iteration() = default;

  // If the block is to run again, turns `data` into its arguments.
  virtual absl::StatusOr<bool> begin_step(Data& data, Reserve reserve) = 0;
  // `data` has the block's outputs.
  virtual absl::Status end_step(Data& data, const RunOptions& options, Reserve reserve) = 0;
  // Turns `data` into the op's results.
  virtual absl::Status finish(Data& data, Reserve reserve) = 0;

  std::vector<Steps> stacks;  // For the block's last outputs.
};

// In each, `data` has the op's operands.
absl::StatusOr<std::unique_ptr<Iteration>> start_loop(const Routine& block, Data& data);
absl::StatusOr<std::unique_ptr<Iteration>> start_scan(const Instruction& scan, const Routine& block,
                                                      Data& data);

// The value of a condition or a trip count.
template <class T>
absl::StatusOr<T> only_element(absl::string_view what, const Datum& datum) {
  const Tensor& tensor = datum.tensor();
  if (tensor && tensor.dtype() == dtype_of<T>() && tensor.num_elements() == 1)
    return tensor.values<T>()[0];
  return error(what, " is ", datum ? datum.type().to_string() : "empty", ", expected one ",
               to_string(dtype_of<T>()));
}

}  // namespace coco::internal

#endif  // COCO_IR_EXEC_INTERNAL_ITERATION_H_
