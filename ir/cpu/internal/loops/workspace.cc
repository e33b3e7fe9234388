#include "coco/ir/cpu/internal/loops/workspace.h"

#include <algorithm>

#include "coco/ir/cpu/internal/kernels/conversion.h"

namespace coco::internal {

absl::Status Workspace::finish(Narrowing how) {
  for (const auto& [index, tensor] : results_)
    COCO_RETURN_IF_ERROR(set_converted_result(context_, index, tensors_[tensor], how));
  return absl::OkStatus();
}

absl::StatusOr<const void*> Workspace::input_as(size_t index, DType dtype) {
  if (!context_.has(index)) return nullptr;
  COCO_ASSIGN_OR_RETURN(tensors_.emplace_back(), converted(context_, context_.input(index), dtype));
  return aligned_elements(tensors_.back());
}

absl::StatusOr<void*> Workspace::zeros_of(DType dtype, Sizes shape) {
  void* data = nullptr;
  COCO_ASSIGN_OR_RETURN(tensors_.emplace_back(), context_.allocate_scratch(dtype, shape, &data));
  std::fill_n(static_cast<char*>(data), tensors_.back().bytes().size(), 0);
  return data;
}

}  // namespace coco::internal
