#include "coco/ir/cpu/internal/loops/widening.h"

#include "absl/container/inlined_vector.h"
#include "coco/ir/cpu/internal/kernels/conversion.h"

namespace coco::internal {

absl::Status no_kernel_for(DType dtype) {
  return absl::UnimplementedError(
      absl::StrCat("there is no kernel for elements of ", to_string(dtype)));
}

absl::Status compute_in(KernelContext& context, DType dtype,
                        absl::FunctionRef<absl::Status(const Arrays<void>&)> fill) {
  absl::InlinedVector<Tensor, 5> inputs(context.num_inputs());
  absl::InlinedVector<const void*, 5> elements(context.num_inputs());
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!context.has(i)) continue;
    COCO_ASSIGN_OR_RETURN(inputs[i], converted(context, context.input(i), dtype));
    elements[i] = aligned_elements(inputs[i]);
  }
  void* data = nullptr;
  COCO_ASSIGN_OR_RETURN(const Tensor result,
                        context.allocate_scratch(dtype, context.result_shape(), &data));
  if (result.num_elements() > 0) COCO_RETURN_IF_ERROR(fill({elements, data}));
  return set_converted_result(context, 0, result);
}

}  // namespace coco::internal
