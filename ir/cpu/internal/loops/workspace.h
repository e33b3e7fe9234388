#ifndef COCO_IR_CPU_INTERNAL_LOOPS_WORKSPACE_H_
#define COCO_IR_CPU_INTERNAL_LOOPS_WORKSPACE_H_

#include <cstddef>
#include <utility>
#include <vector>

#include "coco/ir/cpu/internal/loops/narrow_types.h"
#include "coco/ir/exec/kernel.h"

namespace coco::internal {

// Arrays of the type that a kernel computes in, for one that has several results or operands of
// several types. They last as long as the workspace. For other kernels, see compute_widened.
class Workspace {
 public:
  explicit Workspace(KernelContext& context) : context_(context) {}

  // Null if it is absent.
  template <class T>
  absl::StatusOr<const T*> input(size_t index) {
    COCO_ASSIGN_OR_RETURN(const void* data, input_as(index, dtype_of<T>()));
    return static_cast<const T*>(data);
  }
  template <class T>
  absl::StatusOr<T*> zeros(Sizes shape) {
    COCO_ASSIGN_OR_RETURN(void* data, zeros_of(dtype_of<T>(), shape));
    return static_cast<T*>(data);
  }
  // Zeros in the result's shape, which finish() converts to its type.
  template <class T>
  absl::StatusOr<T*> result(size_t index = 0) {
    results_.emplace_back(index, tensors_.size());
    return zeros<T>(context_.result_shape(index));
  }

  absl::Status finish(Narrowing how = {});

 private:
  absl::StatusOr<const void*> input_as(size_t index, DType dtype);
  absl::StatusOr<void*> zeros_of(DType dtype, Sizes shape);

  KernelContext& context_;
  std::vector<Tensor> tensors_;
  std::vector<std::pair<size_t, size_t>> results_;  // Each one's index, and that of its tensor.
};

}  // namespace coco::internal

#endif  // COCO_IR_CPU_INTERNAL_LOOPS_WORKSPACE_H_
